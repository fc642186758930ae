package io.gyre.connection;

import io.gyre.connection.ConnectionState.Phase;
import io.gyre.driver.SpliceTarget;
import io.gyre.driver.StreamSocket;
import java.io.IOException;

/**
 * Decides when one connection's input may go to another's socket inside the kernel, and counts it as received and sent.
 * It is for the source's loop. Only bulk is spliced, since a small message is cheaper to copy.
 */
public final class Splice implements SpliceTarget {
    /** A read of this much shows bulk. */
    private static final int BULK_BYTES = 32 * 1024;

    /** A splice of less saves nothing. */
    private static final int WORTHWHILE_BYTES = 16 * 1024;

    /** A read of less shows that the bulk is over. On io_uring, bulk also begins with a read of just this size. */
    private static final int SMALL_BYTES = 4 * 1024;

    private final Connection from;
    private final Connection to;
    private boolean bulk;

    /** Neither connection may be movable, and both must have one loop. */
    public Splice(Connection from, Connection to) {
        assert from.mover() == null && to.mover() == null && from.loop() == to.loop();
        this.from = from;
        this.to = to;
    }

    /** So many bytes were received as usual, and have been written to the target. */
    public void copied(int bytes) {
        bulk = bytes >= (bulk ? SMALL_BYTES : BULK_BYTES) && bothCanSplice();
        if (bulk && to.sender().hasNewBytes() && to.state().isOutputOpen()) {
            // They would otherwise wait for the end of the turn, and the reads behind them could not be spliced.
            to.sender().sendEarly();
        }
    }

    /** Whether the input is bulk, would be delivered now, and would be the next that the target sends. */
    public boolean isPossible() {
        return bulk
                && bothCanSplice()
                && from.state().phase() == Phase.OPEN
                && from.state().mayDeliver()
                && to.state().phase() == Phase.OPEN
                && to.state().isOutputOpen()
                && !to.sender().hasQueuedOutput()
                && to.sender().queuedBytes() == 0;
    }

    private boolean bothCanSplice() {
        return from.canSplice() && to.canSplice();
    }

    @Override
    public StreamSocket socket() {
        return to.socket();
    }

    @Override
    public void took(int bytes) {
        bulk = bytes >= WORTHWHILE_BYTES;
        if (bytes > 0) {
            from.recordReceived(bytes);
            to.recordSent(bytes);
            to.requestService();
        }
    }

    @Override
    public void sendFailed(IOException cause) {
        to.sendFailed(cause);
    }
}
