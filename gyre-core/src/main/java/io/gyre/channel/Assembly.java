package io.gyre.channel;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The nodes that an initializer has added so far. They join the connection together, when it adds the handler. */
final class Assembly {
    private final PipelineRunner runner;
    private final @Nullable Node base;
    private final List<Node> nodes = new ArrayList<>();
    private @Nullable HandlerNode end;
    private boolean over;

    private Assembly(PipelineRunner runner, @Nullable Node base) {
        this.runner = runner;
        this.base = base;
    }

    /** Runs an initializer, whose nodes replace those above {@code base}, or above the socket if that is null. */
    static <I, O, W> Channel<W> build(PipelineRunner runner, @Nullable Node base, Initializer<I, O, W> initializer)
            throws Exception {
        Assembly assembly = new Assembly(runner, base);
        try {
            Channel<W> channel = initializer.build(new Pipeline<>(runner, assembly, base));
            if (assembly.end == null || channel != assembly.end.channel()) {
                throw new IllegalStateException("an initializer must return the channel that handle() gave it");
            }
            return channel;
        } finally {
            assembly.over = true;
        }
    }

    void append(@Nullable Node last, Node node) {
        runner.requireLoop("a pipeline builder");
        if (over || end != null || last != (nodes.isEmpty() ? base : nodes.getLast())) {
            throw new IllegalStateException(
                    "this step of the pipeline was already used; go on from what add() returned");
        }
        NodeList.stack(last, node, last != base);
        nodes.add(node);
    }

    void finish(@Nullable Node last, HandlerNode handler) {
        append(last, handler);
        runner.nodes().replace(base, nodes.getFirst(), handler);
        end = handler;
    }
}
