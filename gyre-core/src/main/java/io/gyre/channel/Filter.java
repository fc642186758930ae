package io.gyre.channel;

/**
 * A stage that keeps the types, and so can join or leave a live pipeline. By default it passes everything on. It is
 * called on the channel's loop.
 *
 * @param <I> what flows towards the handler
 * @param <O> what flows towards the socket
 */
public interface Filter<I, O> extends Stage<I, I, O, O> {
    @Override
    default void onMessage(StageContext<I, O> context, I message) throws Exception {
        context.deliver(message);
    }

    @Override
    default void onWrite(StageContext<I, O> context, O message) throws Exception {
        context.write(message);
    }
}
