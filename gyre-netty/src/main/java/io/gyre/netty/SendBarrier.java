package io.gyre.netty;

import io.gyre.driver.StreamSocket;
import java.util.ArrayDeque;

/**
 * Keeps a close, the end of output or a deregistration behind a send that waits for the loop's batch. Handlers count on
 * a flush having reached the kernel when they go on to close. The wait is a turn or two, and never depends on the peer.
 * For the channel's loop alone.
 */
final class SendBarrier {
    private final ArrayDeque<Runnable> steps = new ArrayDeque<>(2);

    /** The batch gives no event for a send that found no room, so this asks the driver for one that always comes. */
    SendBarrier(StreamSocket socket) {
        socket.check();
    }

    void add(Runnable step) {
        steps.add(step);
    }

    /** The driver has answered, or the socket has left it. */
    void open() {
        for (Runnable step = steps.poll(); step != null; step = steps.poll()) {
            step.run();
        }
    }
}
