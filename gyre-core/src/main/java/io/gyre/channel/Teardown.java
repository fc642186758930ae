package io.gyre.channel;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What is left to do once the driver has let go of a connection's socket. */
final class Teardown {
    private Teardown() {}

    /** Drops the output, gives each layer its last callback, and returns all pooled memory. */
    static void release(Connection connection, @Nullable Throwable cause) {
        Extras extras = connection.extras;
        if (extras.timers != null) {
            extras.timers.cancelAll();
        }
        if (extras.closer != null) {
            connection.core.disarm(extras.closer);
        }
        connection.outbound.discard();
        connection.queue.discard(connection.closedError());
        connection.flow.closed();

        List<Node> nodes = connection.wire.takeAllNodes();
        connection.lease.enter();
        connection.core.working(connection);
        for (Node node : nodes) {
            node.closed(cause);
        }
        connection.core.working(null);
        connection.lease.exit();

        // Only now, as a last callback may still have written to a buffer that it was lent.
        for (Node node : nodes) {
            node.releaseBuffers();
        }
        connection.wire.releaseBuffers();
    }

    static void finishFutures(Connection connection, @Nullable Throwable cause) {
        Futures waiting = connection.futures();
        waiting.writable.finish(connection.closedError());
        waiting.outputShut.finish(connection.queue.isShut() ? null : cause);
        waiting.closed.finish(cause);
    }
}
