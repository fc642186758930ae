package io.gyre.transport.kqueue;

import io.gyre.driver.Network;
import io.gyre.transport.posix.Platform;
import io.gyre.transport.posix.PosixNetwork;
import io.gyre.transport.readiness.Poller;
import java.io.IOException;

/** The kqueue transport. */
public final class KqueueNetwork extends PosixNetwork {
    /** What a user should know before choosing it. */
    public static final String UNPROVEN = "chosen only by name, as its tests have not yet been run on a Mac: its"
            + " constants and layouts are checked against the macOS headers, and its logic on Linux over an emulated"
            + " kevent";

    private final Kqueues system;

    KqueueNetwork(Kqueues system) {
        super("kqueue", false);
        this.system = system;
    }

    /** Returns the network if it works here, and otherwise throws with the cause and the remedy. */
    public static Network probe() throws IOException {
        Platform.require(Platform.CURRENT == Platform.DARWIN, "macOS");
        return new KqueueNetwork(new Kqueues.Darwin()).verified();
    }

    @Override
    protected Poller newPoller() throws IOException {
        return new KqueuePoller(system);
    }
}
