package io.gyre.transport;

import static java.net.StandardProtocolFamily.INET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gyre.driver.Socket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ExhaustionSeamTest {
    @Test
    void aListenerOutOfDescriptorsStopsWithoutSpinningAndResumes() throws Exception {
        List<String> limited = List.of("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh");
        String printed = ChildJvm.run(limited, Exhaust.class, ChildJvm.NATIVE_ACCESS);
        for (Transport transport : TestTransports.real()) {
            assertThat(printed).contains("passed on " + transport);
        }
    }

    public static final class Exhaust {
        private Exhaust() {}

        public static void main(String[] arguments) throws Exception {
            loadClasses();
            for (Transport transport : TestTransports.real()) {
                try (Rig rig = new Rig(transport)) {
                    exhaust(rig);
                }
                System.out.println("passed on " + transport);
            }
        }

        /** Loading a class from a directory takes a descriptor, which loading it from a jar does not. */
        private static void loadClasses() throws IOException {
            for (Transport transport : TestTransports.real()) {
                try (Rig rig = new Rig(transport)) {
                    Rig.Pair pair = rig.pair();
                    assertThatThrownBy(() -> rig.listen(INET, pair.peer().getLocalAddress()))
                            .hasMessageContaining("in use");
                }
            }
        }

        private static void exhaust(Rig rig) throws IOException {
            ListenerProbe listener = rig.listen(INET, Rig.ANY_PORT);
            InetSocketAddress address = (InetSocketAddress) listener.socket.localAddress();
            listener.socket.setReading(false);
            rig.settle();
            rig.peer(address);

            List<Socket<?>> hoard = new ArrayList<>();
            Throwable shortage = catchThrowable(() -> {
                while (hoard.size() < 1000) {
                    hoard.add(rig.network.openStream(INET));
                }
            });
            Throwable noDriver = catchThrowable(() -> rig.network.newDriver(rig.pool));
            listener.socket.setReading(true);
            IOException noAccept = listener.awaitFailure();
            rig.settle();
            hoard.forEach(Socket::close);

            assertThat(shortage).hasMessageContaining("Too many open files");
            assertThat(noDriver).isInstanceOf(IOException.class);
            assertThat(noAccept).hasMessage("accept on 127.0.0.1:%d failed: Too many open files", address.getPort());
            assertThat(listener.failures).isEmpty();
            listener.socket.setReading(true);
            rig.until(() -> listener.accepted.size() == 1);
        }
    }
}
