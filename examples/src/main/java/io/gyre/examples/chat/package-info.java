/** A chat room: a channel group and timeouts. */
@NullMarked
package io.gyre.examples.chat;

import org.jspecify.annotations.NullMarked;
