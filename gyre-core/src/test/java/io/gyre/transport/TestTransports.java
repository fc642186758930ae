package io.gyre.transport;

import io.gyre.transport.internal.Networks;
import io.gyre.transport.kqueue.EmulatedKqueue;
import io.gyre.transport.posix.Platform;
import io.gyre.transport.uring.TestRings;
import java.util.ArrayList;
import java.util.List;

/** The transports that tests run on. */
public final class TestTransports {
    private TestTransports() {}

    /** Every transport that works here, over the real kernel's sockets. On Linux, kqueue is emulated. */
    public static List<Transport> real() {
        List<Transport> real = new ArrayList<>();
        for (Transport.Status status : Transport.probeAll()) {
            if (status.available()) {
                real.add(status.name().equals("io_uring") ? TestRings.standard() : Transport.named(status.name()));
            } else if (status.name().equals("io_uring") && Boolean.getBoolean("gyre.test.requireUring")) {
                throw new AssertionError("io_uring is required, but " + status);
            }
        }
        if (Platform.IS_LINUX) {
            real.add(Networks.transport(EmulatedKqueue.network()));
        }
        return List.copyOf(real);
    }
}
