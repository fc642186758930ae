package io.gyre.channel;

import org.jspecify.annotations.Nullable;

/** Runs the handler, at the far end of a pipeline. */
final class HandlerNode extends Node {
    /** A handler with work still to finish at a shutdown or bad input, which closes the channel itself after that. */
    interface ClosesItself {
        void closeAfterCallbacks(Channel<?> channel, Throwable cause);
    }

    final Channel<Object> channel;
    final Handler<Object, Object> handler;
    private boolean opened;

    @SuppressWarnings("unchecked") // The builder's types say what the handler is given.
    HandlerNode(Connection connection, Handler<?, ?> handler) {
        super(connection);
        this.handler = (Handler<Object, Object>) handler;
        channel = new Channel<>(connection, this);
    }

    void open() {
        if (!opened) {
            opened = true;
            call(() -> handler.onOpen(channel));
        }
    }

    @Override
    void receive(Object message) {
        try {
            handler.onMessage(channel, message);
        } catch (Throwable error) {
            error(error);
        }
    }

    @Override
    void end() {
        call(() -> handler.onEndOfInput(channel));
    }

    @Override
    void event(Object event) {
        call(() -> handler.onEvent(channel, event));
    }

    void writable() {
        if (channel.isWritable()) {
            call(() -> handler.onWritable(channel));
        }
    }

    void shutdown() {
        call(() -> handler.onShutdown(channel));
        if (!(handler instanceof ClosesItself)) {
            connection.close(null);
        }
    }

    @Override
    void call(Action action) {
        try {
            action.run();
        } catch (Throwable error) {
            error(error);
        }
    }

    void error(Throwable error) {
        try {
            handler.onError(channel, error);
        } catch (Throwable second) {
            if (second != error) {
                error.addSuppressed(second);
            }
            connection.failAndReport(error);
        }
    }

    @Override
    void closed(@Nullable Throwable cause) {
        if (removed) {
            return;
        }
        open();
        try {
            handler.onClose(channel, cause);
        } catch (Throwable error) {
            connection.core.report("a handler's onClose threw", error);
        }
    }

    @Override
    void write(Object message) {
        below().write(message);
    }
}
