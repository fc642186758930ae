package io.gyre.channel;

import io.gyre.buffer.Buffer;

/**
 * A filter of the byte stream itself, such as TLS or compression. Those next to the socket stay through {@link
 * Channel#upgrade}, and {@link Channel#sendFile} passes through them. It is called on the channel's loop.
 */
public interface ByteFilter extends Filter<Buffer, Buffer> {}
