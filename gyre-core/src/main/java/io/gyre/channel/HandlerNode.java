package io.gyre.channel;

import io.gyre.loop.internal.LoopCore;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Runs the handler, at the far end of a pipeline. */
final class HandlerNode extends Node {
    private final Channel<Object> channel;
    private final Handler<Object, Object> handler;
    private boolean opened;

    // Since the channel was last writable: whether anybody found it unwritable, and whether they asked for a future.
    private volatile boolean sawUnwritable;
    private volatile boolean askedWhenWritable;

    @SuppressWarnings("unchecked") // The builder's types say what the handler is given.
    HandlerNode(PipelineRunner runner, Handler<?, ?> handler) {
        super(runner);
        this.handler = (Handler<Object, Object>) handler;
        channel = new Channel<>(runner, this);
    }

    Channel<?> channel() {
        return channel;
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
        sawUnwritable = false;
        askedWhenWritable = false;
        if (channel.isWritable()) {
            call(() -> handler.onWritable(channel));
        }
    }

    /** Any thread. */
    void foundUnwritable(boolean askedForFuture) {
        if (askedForFuture) {
            askedWhenWritable = true;
        } else {
            sawUnwritable = true;
        }
    }

    /**
     * Whether the handler may be waiting to hear that the channel is writable. To have asked is not enough, as one that
     * has no way to hear it must have paused for another reason.
     */
    boolean mayAwaitWritable() {
        return askedWhenWritable || (sawUnwritable && overridesOnWritable());
    }

    private boolean overridesOnWritable() {
        Object own = handler instanceof Offload<?, ?> offload ? offload.handler() : handler;
        try {
            Method method = own.getClass().getMethod("onWritable", Channel.class);
            return method.getDeclaringClass() != Handler.class;
        } catch (NoSuchMethodException e) {
            throw new AssertionError("every handler has onWritable", e);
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
        tellError(handler, channel, error);
    }

    /** Calls {@code onError}, and closes the channel if that throws too. */
    static <O> void tellError(Handler<?, O> handler, Channel<O> channel, Throwable error) {
        LoopCore.of(channel.loop()).handlerFailed(error);
        try {
            handler.onError(channel, error);
        } catch (Throwable second) {
            if (second != error) {
                error.addSuppressed(second);
            }
            channel.support().closeAndReport(error);
        }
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
