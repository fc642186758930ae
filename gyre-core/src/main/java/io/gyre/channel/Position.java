package io.gyre.channel;

import static java.util.Objects.requireNonNull;

/**
 * A typed place in a live pipeline, just after one of its layers or the socket. Use it on the channel's loop. An edit
 * takes effect between two messages: input that was not yet decoded goes to the new layers, and what was written
 * earlier does not pass through them.
 *
 * @param <I> what arrives here
 * @param <O> what is written through here
 */
public final class Position<I, O> {
    private final Node below;

    Position(Node below) {
        this.below = below;
    }

    /** Inserts a filter here. */
    public void insert(Filter<I, O> filter) {
        Edits.insert(below, requireNonNull(filter, "filter"));
    }

    /**
     * Replaces everything from here on, the handler too, and returns the newly typed channel. The old reference takes
     * no more writes. The old handler gets no more calls, and the new one starts with {@link Handler#onOpen}.
     *
     * @throws IllegalStateException if decoded messages still wait for the old layers, a stage would come or go while
     *     a file passes through the pipeline, or the initializer threw
     */
    public <W> Channel<W> upgrade(Initializer<I, O, W> initializer) {
        below.connection.requireLoop("an upgrade");
        try {
            return Assembly.build(below, initializer);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException("the new pipeline could not be built: " + e, e);
        }
    }

    /** {@return whether anything has passed this place and still waits, as bytes or as decoded messages} */
    public boolean hasUnreadInput() {
        below.connection.requireLoop("a position");
        for (Node node = below.above; node != null; node = node.above) {
            if (node.unreadBytes() > 0 || node.hasMessages()) {
                return true;
            }
        }
        return false;
    }
}
