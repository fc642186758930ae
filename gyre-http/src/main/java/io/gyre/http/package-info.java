/** HTTP servers and clients, their messages, and the codecs of HTTP/1.1. */
@NullMarked
package io.gyre.http;

import org.jspecify.annotations.NullMarked;
