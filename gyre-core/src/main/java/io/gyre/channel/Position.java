package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A typed place in a live pipeline, just after one of its layers or the socket. Use it on the channel's loop. An edit
 * takes effect between two messages: input that was not yet decoded goes to the new layers, and what was written
 * earlier does not pass through them.
 *
 * @param <I> what arrives here
 * @param <O> what is written through here
 */
public final class Position<I, O> {
    private final PipelineRunner runner;

    /** Null stands for the socket. */
    private final @Nullable Node below;

    Position(PipelineRunner runner, @Nullable Node below) {
        this.runner = runner;
        this.below = below;
    }

    /** Inserts a filter here. */
    public void insert(Filter<I, O> filter) {
        runner.nodes().insert(below, requireNonNull(filter, "filter"));
    }

    /**
     * Replaces everything from here on, the handler too, and returns the newly typed channel. The old reference takes
     * no more writes and leaves its groups, and the tasks scheduled through it are cancelled; timeouts stay. The old
     * handler's last call is {@link Handler#onRemove}, and the new one starts with {@link Handler#onOpen}.
     *
     * @throws IllegalStateException if decoded messages still wait for the old layers, a stage would come or go while
     *     a file passes through the pipeline, or the initializer threw
     */
    public <W> Channel<W> upgrade(Initializer<I, O, W> initializer) {
        runner.requireLoop("an upgrade");
        try {
            return Assembly.build(runner, below, initializer);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException("the new pipeline could not be built: " + e, e);
        }
    }

    /** {@return whether anything has passed this place and still waits, as bytes or as decoded messages} */
    public boolean hasUnreadInput() {
        runner.requireLoop("a position");
        for (Node node = below == null ? runner.nodes().first() : below.above(); node != null; node = node.above()) {
            if (node.unreadBytes() > 0 || node.hasMessages()) {
                return true;
            }
        }
        return false;
    }
}
