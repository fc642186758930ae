package io.gyre.channel;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The nodes that an initializer has added so far. They join the connection together, when it adds the handler. */
final class Assembly {
    private final Node base;
    private final List<Node> nodes = new ArrayList<>();
    private @Nullable HandlerNode end;
    private boolean over;

    private Assembly(Node base) {
        this.base = base;
    }

    /** Runs an initializer, whose nodes replace those above {@code base}. */
    static <I, O, W> Channel<W> build(Node base, Initializer<I, O, W> initializer) throws Exception {
        Assembly assembly = new Assembly(base);
        try {
            Channel<W> channel = initializer.build(new Pipeline<>(assembly, base));
            if (assembly.end == null || channel != assembly.end.channel) {
                throw new IllegalStateException("an initializer must return the channel that handle() gave it");
            }
            return channel;
        } finally {
            assembly.over = true;
        }
    }

    void append(Node last, Node node) {
        base.connection.requireLoop("a pipeline builder");
        if (over || end != null || last != (nodes.isEmpty() ? base : nodes.getLast())) {
            throw new IllegalStateException(
                    "this step of the pipeline was already used; go on from what add() returned");
        }
        node.below = last;
        node.streamed = last.passesStream();
        if (last != base) {
            last.above = node;
        }
        nodes.add(node);
    }

    void finish(Node last, HandlerNode handler) {
        append(last, handler);
        Edits.replace(base, nodes.getFirst(), handler);
        end = handler;
    }
}
