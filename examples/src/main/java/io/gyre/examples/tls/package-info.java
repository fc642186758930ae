/** An echo server over TLS. */
@NullMarked
package io.gyre.examples.tls;

import org.jspecify.annotations.NullMarked;
