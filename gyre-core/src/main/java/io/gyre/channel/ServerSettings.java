package io.gyre.channel;

import io.gyre.buffer.Buffer;
import io.gyre.loop.EventLoopGroup;

/** A {@link ServerBootstrap} as it was at {@code bind}. */
record ServerSettings(
        EventLoopGroup boss,
        EventLoopGroup workers,
        Initializer<Buffer, Buffer, ?> initializer,
        SocketSettings options,
        SocketSettings childOptions,
        Limits limits,
        int backlog,
        int maxConnections,
        boolean listenerPerLoop) {}
