package io.gyre.transport;

import static io.gyre.transport.Rig.ANY_PORT;
import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.transport.PacketProbe.Datagram;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PacketSeamTest extends SeamSuite {
    private static final Bytes HELLO = Bytes.of("hello");

    private PacketProbe ours;
    private DatagramChannel peer;
    private InetSocketAddress peerAddress;

    @BeforeEach
    void open() throws IOException {
        ours = new PacketProbe(rig, INET, ANY_PORT);
        peer = newPeer();
        peerAddress = (InetSocketAddress) peer.getLocalAddress();
    }

    private DatagramChannel newPeer() throws IOException {
        DatagramChannel channel = rig.own(DatagramChannel.open(INET)).bind(ANY_PORT);
        channel.configureBlocking(false);
        return channel.setOption(SO_SNDBUF, 128 * 1024);
    }

    private void peerSends(Bytes payload) throws IOException {
        peer.send(payload.asByteBuffer(), ours.address());
    }

    private Bytes peerReceives() throws IOException {
        ByteBuffer into = ByteBuffer.allocate(65_536);
        rig.until(() -> peer.receive(into) != null);
        return Bytes.copyOf(into.flip());
    }

    @Test
    void carriesDatagramsFromEmptyToTheLargest() throws IOException {
        ours.socket.setOption(SO_SNDBUF, 128 * 1024);
        for (int size : new int[] {0, 1, 512, 513, 65_507}) {
            Bytes payload = Bytes.copyOf(Rig.pattern(size));
            peerSends(payload);
            assertThat(ours.next()).isEqualTo(new Datagram(payload, peerAddress, false));
            ours.send(payload, peerAddress);
            assertThat(peerReceives()).isEqualTo(payload);
        }
    }

    @Test
    void aSocketOfTheWidestFamilyTalksIpv4() throws IOException {
        ours = new PacketProbe(rig, rig.network.widestFamily(), ANY_PORT);
        peerSends(HELLO);
        assertThat(ours.next().sender()).isEqualTo(peerAddress);
        ours.send(HELLO, peerAddress);
        assertThat(peerReceives()).isEqualTo(HELLO);
    }

    @Test
    void marksOnlyWhatIsLongerThanTheLimitAsTruncated() throws IOException {
        ours.socket.setReceiveLimit(5);
        peerSends(Bytes.of("hello!"));
        peerSends(HELLO);
        assertThat(ours.next()).isEqualTo(new Datagram(HELLO, peerAddress, true));
        assertThat(ours.next()).isEqualTo(new Datagram(HELLO, peerAddress, false));
    }

    @Test
    void keepsTheOrderOfMoreThanOneBatch() throws IOException {
        List<Packet> packets = new ArrayList<>();
        ours.socket.setReading(false);
        for (int i = 0; i < 100; i++) {
            packets.add(new Packet(Bytes.of("n" + i), peerAddress));
            peerSends(Bytes.of("n" + i));
        }
        ours.send(packets);
        rig.settle();
        ours.socket.setReading(true);
        for (Packet packet : packets) {
            assertThat(peerReceives()).isEqualTo(packet.payload());
            assertThat(ours.next().payload()).isEqualTo(packet.payload());
        }
    }

    @Test
    void aDatagramThatCannotBeSentFailsAlone() throws IOException {
        ours.send(List.of(
                new Packet(Bytes.of("a"), peerAddress),
                new Packet(Bytes.copyOf(new byte[65_520]), peerAddress),
                new Packet(Bytes.of("b"), peerAddress),
                new Packet(Bytes.copyOf(new byte[100_000]), peerAddress),
                new Packet(HELLO, InetSocketAddress.createUnresolved("name.invalid", 1)),
                new Packet(HELLO, null),
                new Packet(Bytes.of("c"), peerAddress)));
        assertThat(List.of(peerReceives(), peerReceives(), peerReceives()))
                .containsExactly(Bytes.of("a"), Bytes.of("b"), Bytes.of("c"));
        assertThat(ours.failures).hasSize(4);
        assertThat(ours.failures.get(0)).hasMessageContaining("send to 127.0.0.1:" + peerAddress.getPort());
        assertThat(ours.failures.get(1)).hasMessageContaining("too long");
        assertThat(ours.failures.get(2)).hasMessageContaining("unresolved");
        assertThat(ours.failures.get(3)).hasMessageContaining("Destination address required");
    }

    @Test
    void aConnectedSocketSendsEvenEmptyDatagramsAndHearsOnlyItsPeer() throws IOException {
        ours.socket.connect(peerAddress);
        for (Bytes payload : List.of(HELLO, Bytes.EMPTY, HELLO)) {
            ours.send(payload, null);
            assertThat(peerReceives()).isEqualTo(payload);
            newPeer().send(Bytes.of("stranger").asByteBuffer(), ours.address());
            peerSends(payload);
            assertThat(ours.next().payload()).isEqualTo(payload);
            assertThat(ours.socket.remoteAddress()).isEqualTo(peerAddress);
        }
    }

    @Test
    void disconnectingKeepsThePortAndHearsEverybodyAgain() throws IOException {
        InetSocketAddress address = ours.address();
        ours.socket.connect((InetSocketAddress) newPeer().getLocalAddress());
        ours.socket.disconnect();
        assertThat(ours.socket.remoteAddress()).isNull();
        assertThat(ours.address()).isEqualTo(address);
        peerSends(HELLO);
        assertThat(ours.next().payload()).isEqualTo(HELLO);
    }

    @Test
    void aClosedPortIsReportedAndReadingGoesOn() throws IOException {
        ours.socket.connect(peerAddress);
        // Connected elsewhere, the peer keeps its port and yet refuses us.
        peer.connect(newPeer().getLocalAddress());
        ours.send(HELLO, null);
        assertThat(ours.awaitFailure())
                .isInstanceOf(PortUnreachableException.class)
                .hasMessageContaining("127.0.0.1:" + peerAddress.getPort());
        peer.disconnect();
        peerSends(HELLO);
        assertThat(ours.next().payload()).isEqualTo(HELLO);
    }

    @Test
    void closingInMidBatchDeliversNoMore() throws IOException {
        ours.onReceive = ours.socket::close;
        for (int i = 0; i < 5; i++) {
            peerSends(HELLO);
        }
        rig.until(() -> ours.closed);
        assertThat(ours.arrived).hasSize(1);
    }
}
