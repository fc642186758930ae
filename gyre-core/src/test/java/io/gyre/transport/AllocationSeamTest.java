package io.gyre.transport;

import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.gyre.buffer.internal.Segment;
import io.gyre.driver.StreamSocket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class AllocationSeamTest {
    // Only the optimising compiler removes the segment that the JDK makes for each native call.
    @Test
    void waitingReceivingAndSendingAllocateNothingOnEpoll() throws Exception {
        String printed =
                ChildJvm.run(List.of(), Rally.class, ChildJvm.NATIVE_ACCESS, "-XX:TieredStopAtLevel=4", "-Xbatch");
        assertThat(printed).isEqualToIgnoringNewLines("0 bytes");
    }

    /** Two ends of a connection that return each byte to the other. */
    public static final class Rally implements StreamSocket.Listener {
        private static final int ROUND = 10_000;

        private final StreamSocket socket;
        private int returned;

        private Rally(Rig rig, StreamProbe end) throws IOException {
            socket = end.socket;
            socket.detach();
            rig.until(() -> end.detached);
            socket.attach(rig.driver, this);
            socket.setOption(TCP_NODELAY, true);
            socket.setReading(true);
        }

        public static void main(String[] arguments) throws IOException {
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            try (Rig rig = new Rig(Transport.named("epoll"))) {
                ListenerProbe listener = rig.listen(INET, Rig.ANY_PORT);
                StreamProbe client = rig.stream(INET);
                client.socket.connect(listener.socket.localAddress());
                rig.until(() -> !client.events.isEmpty() && !listener.accepted.isEmpty());
                client.send(new byte[1]);
                new Rally(rig, client);
                Rally server = new Rally(rig, rig.attach(listener.accepted.getFirst()));

                long allocated = Long.MAX_VALUE;
                for (int round = 1; round <= 20 && allocated > 0; round++) {
                    long before = threads.getCurrentThreadAllocatedBytes();
                    while (server.returned < round * ROUND) {
                        rig.turn(1_000_000_000);
                    }
                    allocated = threads.getCurrentThreadAllocatedBytes() - before;
                }
                System.out.println(allocated + " bytes");
            }
        }

        @Override
        public void received(Segment data) {
            try {
                returned += (int) socket.send(data, data.length());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            } finally {
                data.release();
            }
        }

        @Override
        public void connected() {}

        @Override
        public void connectFailed(IOException cause) {
            throw new UncheckedIOException(cause);
        }

        @Override
        public void endOfInput() {
            throw new AssertionError("nobody closes");
        }

        @Override
        public void receiveFailed(IOException cause) {
            throw new UncheckedIOException(cause);
        }

        @Override
        public void sent(long bytes) {
            throw new AssertionError("one byte always fits");
        }

        @Override
        public void sendFailed(IOException cause) {
            throw new UncheckedIOException(cause);
        }

        @Override
        public void closed() {}
    }
}
