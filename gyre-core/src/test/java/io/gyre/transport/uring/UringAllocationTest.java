package io.gyre.transport.uring;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.gyre.buffer.internal.Segment;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.ChildJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class UringAllocationTest {
    @Test
    void echoingAllocatesNothingOnceCompiled() throws Exception {
        TestRings.standard();
        // The JDK's slices for errno vanish only in the optimising compiler, which the tests' own JVM goes without.
        String least =
                ChildJvm.run(List.of(), Echo.class, ChildJvm.NATIVE_ACCESS, "-XX:TieredStopAtLevel=4", "-Xbatch");
        assertThat(least.strip()).isEqualTo("0");
    }

    /** Prints the fewest bytes that the driver allocated in a round of echoes. */
    static final class Echo implements StreamSocket.Listener {
        private static final int ROUNDS = 50;
        private static final int ECHOES_IN_A_ROUND = 2000;

        private final StreamSocket socket;
        private Segment sending;
        private boolean echoed;

        private Echo(StreamSocket socket) {
            this.socket = socket;
        }

        public static void main(String[] arguments) throws IOException {
            try (Rig rig = new Rig(TestRings.standard())) {
                Rig.Link link = rig.link();
                link.end().detach();
                rig.runUntil(() -> link.end().events.contains("detached"));
                Echo echo = new Echo(link.end().socket);
                echo.socket.attach(rig.driver, echo);
                echo.socket.setReading(true);
                link.peer().channel.configureBlocking(true);
                long least = Long.MAX_VALUE;
                for (int round = 0; round < ROUNDS && least > 0; round++) {
                    least = Math.min(least, echo.round(rig, link.peer()));
                }
                System.out.println(least);
            }
        }

        private long round(Rig rig, Peer peer) throws IOException {
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            ByteBuffer message = ByteBuffer.allocate(64);
            long allocated = 0;
            for (int i = 0; i < ECHOES_IN_A_ROUND; i++) {
                peer.channel.write(message.clear());
                long before = threads.getCurrentThreadAllocatedBytes();
                for (echoed = false; !echoed; ) {
                    rig.turn(1_000_000_000);
                }
                allocated += threads.getCurrentThreadAllocatedBytes() - before;
                peer.channel.read(message.clear());
            }
            return allocated;
        }

        @Override
        public void received(Segment data) {
            sending = data;
            try {
                socket.send(data, data.length());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void sent(long bytes) {
            sending.release();
            echoed = true;
        }

        @Override
        public void sendFailed(IOException cause) {
            throw new UncheckedIOException(cause);
        }

        @Override
        public void receiveFailed(IOException cause) {
            throw new UncheckedIOException(cause);
        }

        @Override
        public void connectFailed(IOException cause) {
            throw new UncheckedIOException(cause);
        }

        @Override
        public void connected() {}

        @Override
        public void endOfInput() {}

        @Override
        public void closed() {}
    }
}
