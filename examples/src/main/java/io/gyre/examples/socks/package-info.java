/** A SOCKS5 proxy: a handshake, a connect and a pipe. */
@NullMarked
package io.gyre.examples.socks;

import org.jspecify.annotations.NullMarked;
