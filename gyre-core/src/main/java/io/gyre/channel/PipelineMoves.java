package io.gyre.channel;

import io.gyre.buffer.internal.PoolChange;
import io.gyre.connection.MoveListener;
import io.gyre.loop.EventLoop;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pipeline's part in a move between loops: asking its stages and handler, telling them, and bringing its buffers. */
final class PipelineMoves implements MoveListener {
    private final PipelineRunner runner;

    private PipelineMoves(PipelineRunner runner) {
        this.runner = runner;
    }

    static MoveListener of(PipelineRunner runner) {
        return new PipelineMoves(runner);
    }

    @Override
    public @Nullable String whoDeclines() {
        // A handler that an upgrade has just added hears nothing before it is opened.
        runner.input().dispatchIfDue();
        runner.lease().enter();
        try {
            List<Node> asked = runner.nodes().includingRemoved();
            for (Node node : asked) {
                String decliner = node.whoDeclinesMove();
                if (decliner != null) {
                    return decliner;
                }
            }
            // Asking a stage lets waiting writes pass, and a write may edit the pipeline.
            return asked.containsAll(runner.nodes().includingRemoved()) ? null : "a layer that was being added";
        } finally {
            runner.lease().exit();
        }
    }

    @Override
    public void leavePool(PoolChange change) {
        runner.nodes().includingRemoved().forEach(node -> node.leavePool(change));
        runner.lease().leavePool();
    }

    @Override
    public void moved(EventLoop from) {
        List<Node> nodes = runner.nodes().includingRemoved();
        runner.lease().enter();
        try {
            // This is how the loop knows whose callback starts a blocking call, publishes, or blocks.
            runner.connection().beginBatch();
            // Calls on the channel wait in the mailbox meanwhile, so no write reaches a stage that has not been told.
            runner.output().enter();
            try {
                nodes.stream().filter(StageNode.class::isInstance).forEach(stage -> stage.moved(from));
            } finally {
                runner.output().leave();
            }
            nodes.stream().filter(HandlerNode.class::isInstance).forEach(handler -> handler.moved(from));
        } finally {
            runner.lease().exit();
            runner.connection().endBatch();
        }
        runner.input().requestDispatch();
    }
}
