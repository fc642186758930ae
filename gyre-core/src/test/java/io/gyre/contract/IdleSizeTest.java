package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.codec.Codecs;
import io.gyre.loop.internal.LoopCore;
import io.gyre.transport.ChildJvm;
import io.gyre.transport.Transport;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class IdleSizeTest {
    private static final int CONNECTIONS = 1000;

    /** On NIO the JDK's channel and key alone take about as much again. */
    @Test
    void anIdleConnectionTakesUnder700BytesOnTheNativeTransports() throws Exception {
        assumeFalse(AllocationTest.nativeTransports().isEmpty(), "no native transport works here");
        // A collection must leave no dead objects in place, or they would be counted.
        String printed = ChildJvm.run(List.of(), Child.class, ChildJvm.NATIVE_ACCESS, "-XX:MarkSweepDeadRatio=0");
        List<Integer> sizes = printed.lines()
                .filter(line -> line.matches("\\d+ bytes on .*"))
                .map(line -> Integer.valueOf(line.substring(0, line.indexOf(' '))))
                .toList();
        assertThat(sizes)
                .as(printed)
                .hasSameSizeAs(AllocationTest.nativeTransports())
                .allMatch(size -> size > 200 && size < 700);
    }

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) throws Exception {
            for (Transport transport : AllocationTest.nativeTransports()) {
                try (var rig = new Rig(transport)) {
                    Server server = rig.serve(p -> p.add(Codecs.lines()).handle(Channel::write));
                    // The first round loads the classes.
                    bytesForEach(rig, server, 24);
                    System.out.println(bytesForEach(rig, server, CONNECTIONS) + " bytes on " + transport);
                }
            }
        }

        /** The peers connect while the loop is held, so that only the server's side appears between the readings. */
        private static long bytesForEach(Rig rig, Server server, int count) throws Exception {
            List<Peer> peers = new ArrayList<>();
            trim(rig);
            long before;
            try (var _ = new HeldLoop(rig.loop())) {
                for (int i = 0; i < count; i++) {
                    peers.add(rig.connect(server));
                }
                before = liveBytes();
            }
            for (Peer peer : peers) {
                peer.expectEcho("hello\n");
            }
            trim(rig);
            return (liveBytes() - before) / count;
        }

        private static void trim(Rig rig) throws Exception {
            await(rig.loop().submit(() -> LoopCore.of(rig.loop()).pool().trim()));
        }

        private static long liveBytes() {
            System.gc();
            return ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getCollectionUsage() != null)
                    .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                    .sum();
        }
    }
}
