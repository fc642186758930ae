/** Netty's HTTP/1.1 and HTTP/2 codecs, on Gyre's loops. */
@NullMarked
package io.gyre.examples.http;

import org.jspecify.annotations.NullMarked;
