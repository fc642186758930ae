package io.gyre.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.channel.Server;
import io.gyre.contract.HeldLoop;
import io.gyre.contract.Peer;
import io.gyre.contract.Rig;
import io.gyre.transport.ChildJvm;
import io.gyre.transport.Transport;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class IdleKeepAliveTest {
    /** On NIO the JDK's channel and key alone take most of that. */
    @Test
    void anIdleConnectionTakesUnder1000BytesOnANativeTransport() throws Exception {
        assumeTrue(!Transport.auto().name().equals("nio"), "no native transport works here");
        // A collection must leave no dead objects in place, or they would be counted.
        String printed = ChildJvm.run(List.of(), Child.class, ChildJvm.NATIVE_ACCESS, "-XX:MarkSweepDeadRatio=0");
        assertThat(printed.lines().filter(line -> line.matches("\\d+")).map(Integer::valueOf))
                .as(printed)
                .hasSize(2)
                .allMatch(size -> size > 200 && size < 1000);
    }

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) throws Exception {
            for (String request : List.of(Served.get("/"), Served.post("Content-Length: 1") + "a")) {
                try (var rig = new Rig(Transport.auto())) {
                    Server server = rig.serve(HttpServer.of(Served.ECHO)::serve);
                    // The first round loads the classes and fills the pool.
                    bytesForEach(rig, server, request, 24);
                    System.out.println(bytesForEach(rig, server, request, 1000));
                }
            }
        }

        /** The peers connect while the loop is held, so that only the server's side appears between the readings. */
        private static long bytesForEach(Rig rig, Server server, String request, int count) throws Exception {
            List<Peer> peers = new ArrayList<>();
            long before;
            try (var _ = new HeldLoop(rig.loop())) {
                for (int i = 0; i < count; i++) {
                    peers.add(rig.connect(server));
                }
                before = liveBytes();
            }
            for (Peer peer : peers) {
                peer.send(request);
                peer.expect("HTTP/1.1 200 OK\r\n");
            }
            return (liveBytes() - before) / count;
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
