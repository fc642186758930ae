package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.sun.management.ThreadMXBean;
import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Initializer;
import io.gyre.codec.Codecs;
import io.gyre.transport.ChildJvm;
import io.gyre.transport.Transport;
import java.lang.management.ManagementFactory;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What an echo allocates, counted and not timed. */
class AllocationTest {
    @Test
    void rawAndLentFrameEchoAllocateNothingOnTheNativeTransports() throws Exception {
        assumeFalse(nativeTransports().isEmpty(), "no native transport works here");
        // Only the optimising compiler removes the objects of a native call, and the tests' own JVM runs without it.
        // It compiles in the foreground, so that a busy machine does not change how many echoes that takes.
        String printed =
                ChildJvm.run(List.of(), Child.class, ChildJvm.NATIVE_ACCESS, "-XX:TieredStopAtLevel=4", "-Xbatch");
        assertThat(printed.lines().filter(line -> line.contains(" allocated ")))
                .hasSize(2 * nativeTransports().size())
                .allMatch(line -> line.contains(" allocated 0 bytes"));
    }

    static List<Transport> nativeTransports() {
        return Transport.probeAll().stream()
                .filter(status -> status.available() && !status.name().equals("nio"))
                .map(status -> Transport.named(status.name()))
                .toList();
    }

    static final class Child {
        private static final int ECHOES = 2000;
        private static final int MOST_ROUNDS = 50;

        private Child() {}

        public static void main(String[] arguments) throws Exception {
            for (Transport transport : nativeTransports()) {
                measure(transport, "raw", p -> p.handle(Channel::write));
                measure(
                        transport,
                        "frames",
                        p -> p.add(Codecs.lentLengthPrefixed(4)).handle(Channel::write));
            }
        }

        /** Prints what the loop allocated in the first round of echoes that cost nothing, or else in the last. */
        private static void measure(Transport transport, String name, Initializer<Buffer, Buffer, Buffer> pipeline)
                throws Exception {
            var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            byte[] frame = new Buffer()
                    .writeInt(60)
                    .write(Samples.array(60))
                    .readBytes()
                    .toByteArray();
            try (var rig = new Rig(transport)) {
                Peer peer = rig.connect(rig.serve(pipeline));
                long loop = await(rig.loop().submit(() -> Thread.currentThread().threadId()));
                long allocated = -1;
                for (int round = 0; round < MOST_ROUNDS && allocated != 0; round++) {
                    long before = threads.getThreadAllocatedBytes(loop);
                    for (int i = 0; i < ECHOES; i++) {
                        peer.send(frame);
                        peer.read(frame.length);
                    }
                    allocated = threads.getThreadAllocatedBytes(loop) - before;
                }
                System.out.println(
                        transport + " " + name + " allocated " + allocated + " bytes in " + ECHOES + " echoes");
            }
        }
    }
}
