package io.gyre.channel;

/**
 * A message that knows about how many bytes it comes to. Until a message is encoded, Gyre has to guess the size of any
 * other type but text and bytes, which lets large ones pile up on their way from another thread or in a broadcast. Any
 * thread may be asked.
 */
public interface Sized {
    /** {@return about how many bytes the message comes to} It must be quick, and give the same number each time. */
    long estimatedBytes();
}
