package io.gyre.connection;

import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import org.jspecify.annotations.Nullable;

/**
 * A request that a connection go to a loop.
 *
 * @param done the future of whoever asked, if anybody waits
 */
record Move(LoopCore destination, Reason reason, @Nullable Promise<@Nullable Void> done) {
    enum Reason {
        /** The program asked. */
        REQUESTED,
        /** Its loop is much busier than the other. */
        BUSY,
        /** Its loop is being parked. */
        QUIET,
        /** The other end of its pipe is moving. */
        FOLLOWING,
        /** The other end of its pipe had to stay behind, or has ended up elsewhere. */
        REJOINING
    }
}
