package io.gyre.channel;

import io.gyre.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/** Runs the handler, at the far end of a pipeline. */
final class HandlerNode extends Node {
    private static final ClassValue<Boolean> OVERRIDES_ON_WRITABLE = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            try {
                return type.getMethod("onWritable", Channel.class).getDeclaringClass() != Handler.class;
            } catch (NoSuchMethodException | LinkageError cannotTell) {
                return true;
            }
        }
    };

    private final Channel<Object> channel;
    private final Handler<Object, Object> handler;
    private boolean opened;

    /** Whether it has found the channel unwritable since it last was writable, and has a way to hear that it is. */
    private volatile boolean awaitsWritable;

    @SuppressWarnings("unchecked") // The builder's types say what the handler is given.
    HandlerNode(PipelineRunner runner, Handler<?, ?> handler) {
        super(runner);
        this.handler = (Handler<Object, Object>) handler;
        channel = new Channel<>(runner, this);
    }

    Channel<?> channel() {
        return channel;
    }

    Handler<?, ?> handler() {
        return handler;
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
    void receiveEnd() {
        call(() -> handler.onEndOfInput(channel));
    }

    @Override
    void receiveEvent(Object event) {
        call(() -> handler.onEvent(channel, event));
    }

    void timedOut(Timeout timeout) {
        if (channel.isOpen()) {
            call(() -> handler.onTimeout(channel, timeout));
        }
    }

    void shutdown() {
        call(() -> handler.onShutdown(channel));
    }

    void writable() {
        awaitsWritable = false;
        if (channel.isWritable()) {
            call(() -> handler.onWritable(channel));
        }
    }

    /**
     * Somebody has found the channel unwritable. A handler that has no way to hear of the change cannot be waiting for
     * it, so its pauses have other reasons. Any thread.
     */
    void foundUnwritable(boolean askedForFuture) {
        if (!awaitsWritable && (askedForFuture || OVERRIDES_ON_WRITABLE.get(ownClass()))) {
            awaitsWritable = true;
        }
    }

    /** The class of the user's handler, inside any of Gyre's wrappers. */
    private Class<?> ownClass() {
        Handler<?, ?> own = handler;
        while (own instanceof WrappingHandler<?, ?> wrapper) {
            own = wrapper.handler();
        }
        return own.getClass();
    }

    boolean mayAwaitWritable() {
        return awaitsWritable;
    }

    @Override
    @Nullable
    String whoDeclinesMove() {
        // One that is not open has either had its last callback, or is still to have its first.
        boolean[] agrees = {!opened && isRemoved()};
        if (opened && !isRemoved()) {
            call(() -> agrees[0] = handler.canMove(channel));
        }
        return agrees[0] ? null : ownClass().getName();
    }

    @Override
    void moved(EventLoop from) {
        if (!isRemoved()) {
            call(() -> handler.onMove(channel, from));
        }
    }

    /** Runs a callback, and gives the handler what that throws. */
    void call(Callback callback) {
        try {
            callback.run();
        } catch (Throwable error) {
            error(error);
        }
    }

    void error(Throwable error) {
        channel.tellError(handler, error);
    }

    /** The last callback of a handler that an upgrade has replaced. */
    void notifyRemoved() {
        if (opened) {
            opened = false;
            runner.callLast("a handler's onRemove", () -> handler.onRemove(channel));
        }
    }

    @Override
    boolean isSpent() {
        return !opened && super.isSpent();
    }

    @Override
    void discard(Object message, Throwable cause) {
        if (opened) {
            runner.callLast("a handler's onDiscard", () -> handler.onDiscard(channel, message, cause));
        }
        discardOutput(message, cause);
    }

    @Override
    void closed(@Nullable Throwable cause) {
        if (isRemoved()) {
            notifyRemoved();
        } else {
            runner.callLast("a handler's onClose", () -> handler.onClose(channel, cause));
        }
    }

    @Override
    void write(Object message) {
        writeOutput(message);
    }
}
