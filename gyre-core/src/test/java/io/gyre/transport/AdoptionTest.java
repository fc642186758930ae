package io.gyre.transport;

import static java.net.StandardProtocolFamily.INET;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.driver.StreamSocket;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.Test;

class AdoptionTest extends SeamSuite {
    @Test
    void anAcceptedSocketMovesBetweenNativeTransportsButNotToOrFromNio() throws IOException {
        for (Transport other : TestTransports.real()) {
            ListenerProbe listener = rig.listen(INET, Rig.ANY_PORT);
            SocketChannel peer = rig.peer(listener.socket.localAddress());
            rig.until(() -> !listener.accepted.isEmpty());
            try (Rig worker = new Rig(other)) {
                boolean expected =
                        other.name().equals("nio") == transport.name().equals("nio");
                assertThat(worker.network.canAdoptFrom(rig.network)).isEqualTo(expected);
                if (expected) {
                    StreamSocket adopted = worker.network.adopt(listener.accepted.getFirst());
                    worker.write(peer, Rig.pattern(10));
                    assertThat(worker.attach(adopted).receive(10)).isEqualTo(Rig.pattern(10));
                    assertThat(adopted.remoteAddress()).isEqualTo(peer.getLocalAddress());
                }
            }
        }
    }
}
