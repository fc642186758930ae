package io.gyre.channel;

import io.gyre.connection.Connection;
import io.gyre.connection.Splice;
import io.gyre.driver.SpliceTarget;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a {@link Splice} may take bytes past two pipelines: only while neither would change them, and nothing
 * that came before them waits in either. It is for the pipelines' loop.
 */
final class Bypass {
    /** A built-in handler that writes all its input to another channel, and so need not see it. */
    interface Forwarder {
        /** Where the next read may go without being received, if anywhere. */
        @Nullable
        SpliceTarget spliceTarget();
    }

    private final PipelineRunner from;
    private final PipelineRunner to;
    private final Splice splice;

    private Bypass(PipelineRunner from, PipelineRunner to) {
        this.from = from;
        this.to = to;
        splice = new Splice(from.connection(), to.connection());
    }

    /** Returns null unless both have one loop for life. Any thread. */
    static @Nullable Bypass between(PipelineRunner from, PipelineRunner to) {
        Connection source = from.connection();
        Connection target = to.connection();
        boolean stayTogether = source.mover() == null && target.mover() == null && source.loop() == target.loop();
        return stayTogether ? new Bypass(from, to) : null;
    }

    /** So many bytes were received as usual, and have been written to the target's channel. */
    void copied(int bytes, Channel<?> target) {
        if (isClear(target)) {
            splice.copied(bytes);
        }
    }

    /** As {@link Forwarder#spliceTarget()}, for a handler that writes to this channel. */
    @Nullable
    SpliceTarget spliceTarget(Channel<?> target) {
        return splice.isPossible() && isClear(target) && from.input().isIdle() ? splice : null;
    }

    /** Whether no layer lies between the sockets, and a write would join the target's send queue at once. */
    private boolean isClear(Channel<?> target) {
        return from.nodes().first() == from.nodes().handler()
                && target.node().output() == null
                && to.output().mayWriteNow(target)
                && !to.output().hasFile();
    }
}
