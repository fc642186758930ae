package io.gyre.channel;

import io.gyre.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/** Agrees to every move on behalf of a handler that cannot say so itself, such as a lambda. */
record MovableHandler<I, O>(Handler<I, O> handler) implements WrappingHandler<I, O> {
    @Override
    public boolean canMove(Channel<O> channel) {
        return true;
    }

    @Override
    public void onMessage(Channel<O> channel, I message) throws Exception {
        handler.onMessage(channel, message);
    }

    @Override
    public void onOpen(Channel<O> channel) throws Exception {
        handler.onOpen(channel);
    }

    @Override
    public void onEndOfInput(Channel<O> channel) throws Exception {
        handler.onEndOfInput(channel);
    }

    @Override
    public void onWritable(Channel<O> channel) throws Exception {
        handler.onWritable(channel);
    }

    @Override
    public void onEvent(Channel<O> channel, Object event) throws Exception {
        handler.onEvent(channel, event);
    }

    @Override
    public void onTimeout(Channel<O> channel, Timeout timeout) throws Exception {
        handler.onTimeout(channel, timeout);
    }

    @Override
    public void onError(Channel<O> channel, Throwable error) throws Exception {
        handler.onError(channel, error);
    }

    @Override
    public void onShutdown(Channel<O> channel) throws Exception {
        handler.onShutdown(channel);
    }

    @Override
    public void onMove(Channel<O> channel, EventLoop from) throws Exception {
        handler.onMove(channel, from);
    }

    @Override
    public void onDiscard(Channel<O> channel, O message, Throwable cause) throws Exception {
        handler.onDiscard(channel, message, cause);
    }

    @Override
    public void onRemove(Channel<O> channel) throws Exception {
        handler.onRemove(channel);
    }

    @Override
    public void onClose(Channel<O> channel, @Nullable Throwable cause) throws Exception {
        handler.onClose(channel, cause);
    }
}
