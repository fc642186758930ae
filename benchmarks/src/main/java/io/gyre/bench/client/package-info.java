/** The Redis clients that are measured, and the server that they call. */
@NullMarked
package io.gyre.bench.client;

import org.jspecify.annotations.NullMarked;
