package io.gyre.transport.epoll;

import io.gyre.driver.Network;
import io.gyre.transport.posix.Platform;
import io.gyre.transport.posix.PosixNetwork;
import io.gyre.transport.readiness.Poller;
import java.io.IOException;

/** The epoll transport. */
public final class EpollNetwork extends PosixNetwork {
    private final boolean tryPwait2;

    /** Without {@code epoll_pwait2} it behaves as on a kernel before 5.11. */
    EpollNetwork(boolean tryPwait2) {
        super("epoll", true);
        this.tryPwait2 = tryPwait2;
    }

    /** Returns the network if it works here, and otherwise throws with the cause and the remedy. */
    public static Network probe() throws IOException {
        Platform.requireLinux();
        return new EpollNetwork(true).verified();
    }

    @Override
    protected Poller newPoller() throws IOException {
        return new EpollPoller(tryPwait2);
    }
}
