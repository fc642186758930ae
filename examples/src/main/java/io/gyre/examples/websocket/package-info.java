/** A chat room for browsers: a page over HTTP, and a group of WebSockets. */
@NullMarked
package io.gyre.examples.websocket;

import org.jspecify.annotations.NullMarked;
