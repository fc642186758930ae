/** A client for a protocol with no replies, on a pool of connections. */
@NullMarked
package io.gyre.examples.metrics;

import org.jspecify.annotations.NullMarked;
