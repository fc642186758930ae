package io.gyre.channel;

/** A handler of Gyre's that passes every callback on to a user's. */
sealed interface WrappingHandler<I, O> extends Handler<I, O> permits Offload, MovableHandler {
    Handler<I, O> handler();
}
