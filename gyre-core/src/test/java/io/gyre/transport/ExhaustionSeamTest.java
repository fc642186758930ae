package io.gyre.transport;

import static java.net.StandardProtocolFamily.INET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Socket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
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

    @Test
    void aLackOfMemoryCostsOnlyTheSocketsThatHaveInput() throws Exception {
        String printed = ChildJvm.run(
                List.of(),
                OutOfMemory.class,
                ChildJvm.NATIVE_ACCESS,
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:NativeMemoryTracking=summary",
                "-XX:MallocLimit=other:4m:oom",
                "-Xlog:disable");
        for (Transport transport : TestTransports.real()) {
            assertThat(printed).contains("passed on " + transport);
        }
    }

    public static final class OutOfMemory {
        private OutOfMemory() {}

        public static void main(String[] arguments) throws Exception {
            for (Transport transport : TestTransports.real()) {
                try (Rig rig = new Rig(transport)) {
                    starve(rig);
                }
                System.out.println("passed on " + transport);
            }
        }

        private static void starve(Rig rig) throws IOException {
            Rig.Pair busy = rig.pair();
            Rig.Pair idle = rig.pair();
            ByteBuffer input = ByteBuffer.allocateDirect(1);
            List<Segment> hoard = new ArrayList<>();
            for (int size : List.of(SegmentPool.LARGEST, 4096)) {
                assertThatThrownBy(() -> {
                            while (hoard.size() < 10_000) {
                                hoard.add(rig.pool.take(size));
                            }
                        })
                        .isInstanceOf(OutOfMemoryError.class);
            }
            busy.ours().socket.setReading(true);
            idle.ours().socket.setReading(true);
            busy.peer().write(input);
            rig.until(() -> busy.ours().closed);
            rig.settle();
            hoard.forEach(Segment::release);

            assertThat(busy.ours().events).containsExactly("failed", "closed");
            assertThat(busy.ours().fault).isInstanceOf(OutOfMemoryError.class);
            rig.write(idle.peer(), Rig.pattern(10));
            assertThat(idle.ours().receive(10)).isEqualTo(Rig.pattern(10));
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
