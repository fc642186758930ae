/** What runs in the JVMs under measurement. */
@NullMarked
package io.gyre.bench.server;

import org.jspecify.annotations.NullMarked;
