/**
 * Two types for bytes. {@link io.gyre.buffer.Bytes} is an immutable value to keep and share. {@link
 * io.gyre.buffer.Buffer} is a queue to parse from and encode into. Both are a
 * {@link io.gyre.buffer.ByteSequence}, which has the ways to look at them. Neither is ever released or closed.
 */
@NullMarked
package io.gyre.buffer;

import org.jspecify.annotations.NullMarked;
