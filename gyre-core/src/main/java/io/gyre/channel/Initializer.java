package io.gyre.channel;

/**
 * Builds a connection's pipeline, on its loop, before anything is read.
 *
 * @param <I> what arrives at the pipeline's start
 * @param <O> what can be sent from there
 * @param <W> what the finished channel accepts
 */
@FunctionalInterface
public interface Initializer<I, O, W> {
    /** Adds layers and returns what {@link Pipeline#handle} returned. An exception closes the connection. */
    Channel<W> build(Pipeline<I, O> pipeline) throws Exception;
}
