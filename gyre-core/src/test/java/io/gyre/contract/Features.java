package io.gyre.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.transport.TestTransports;
import io.gyre.transport.Transport;
import io.gyre.transport.posix.Platform;
import java.net.NetworkInterface;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** Which transports have the features that not all do. On Linux the emulated kqueue has Linux's sockets. */
final class Features {
    private Features() {}

    static boolean isNative(Rig rig) {
        return !rig.transport().name().equals("nio");
    }

    static boolean isNativeOnLinux(Rig rig) {
        return isNative(rig) && Platform.IS_LINUX;
    }

    /** Runs a scenario on each native transport, in a JVM that has a network namespace of its own. */
    static void runInNamespace(ThrowingConsumer<Rig> scenario) throws Throwable {
        assertThat(NetworkInterface.networkInterfaces())
                .allMatch(via -> via.getName().equals("lo"));
        for (Transport transport : TestTransports.real()) {
            try (Rig rig = new Rig(transport)) {
                if (isNative(rig)) {
                    scenario.accept(rig);
                }
            }
            System.out.println("passed on " + transport);
        }
    }

    static void expectPassedOnEach(String printed) {
        for (Transport transport : TestTransports.real()) {
            assertThat(printed).contains("passed on " + transport);
        }
    }
}
