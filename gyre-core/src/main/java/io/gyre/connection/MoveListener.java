package io.gyre.connection;

import io.gyre.buffer.internal.PoolChange;
import io.gyre.loop.EventLoop;
import org.jspecify.annotations.Nullable;

/** What a move needs of the layers above a connection. Each call comes on its loop, with no callback running. */
public interface MoveListener {
    /** Asks the layers, and returns the name of one that declines to move now, or null if all agree. */
    @Nullable
    String whoDeclines();

    /** Gives up all that the layers have of the loop's pool. */
    void leavePool(PoolChange change);

    /** The first call on the new loop. */
    void moved(EventLoop from);
}
