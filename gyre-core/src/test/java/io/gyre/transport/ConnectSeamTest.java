package io.gyre.transport;

import static io.gyre.transport.Rig.ANY_PORT;
import static io.gyre.transport.Rig.pattern;
import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardProtocolFamily.INET6;
import static java.net.StandardProtocolFamily.UNIX;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ConnectSeamTest extends SeamSuite {
    private static final InetAddress LOOPBACK_6 = InetAddress.ofLiteral("::1");

    @Test
    void connectsOverIpv4() throws IOException {
        connects(INET, rig.peerListener(1));
    }

    @Test
    void connectsOverIpv6() throws IOException {
        assumeTrue(NetworkInterface.getByInetAddress(LOOPBACK_6) != null, "no IPv6 loopback");
        connects(INET6, rig.own(ServerSocketChannel.open(INET6)).bind(new InetSocketAddress(LOOPBACK_6, 0)));
    }

    @Test
    void theWidestFamilyReachesIpv4() throws IOException {
        connects(rig.network.widestFamily(), rig.peerListener(1));
    }

    @Test
    void connectsToAUnixDomainPath(@TempDir Path directory) throws IOException {
        SocketAddress address = UnixDomainSocketAddress.of(directory.resolve("s"));
        connects(UNIX, rig.own(ServerSocketChannel.open(UNIX)).bind(address));
    }

    private void connects(ProtocolFamily family, ServerSocketChannel server) throws IOException {
        StreamProbe ours = rig.stream(family);
        ours.socket.setReading(true);
        rig.settle();
        assertThat(ours.socket.localAddress()).isNull();
        assertThat(ours.socket.remoteAddress()).isNull();

        ours.socket.connect(server.getLocalAddress());
        rig.until(() -> !ours.events.isEmpty());
        SocketChannel peer = rig.own(server.accept());
        rig.write(peer, pattern(10));
        rig.until(() -> ours.input.size() == 10);
        assertThat(ours.events).containsExactly("connected", "received");
        assertThat(ours.socket.remoteAddress()).isEqualTo(server.getLocalAddress());
        assertThat(ours.socket.localAddress()).isEqualTo(peer.getRemoteAddress());
    }

    @Test
    void connectsFromTheAddressItWasBoundTo() throws IOException {
        ServerSocketChannel server = rig.peerListener(1);
        StreamProbe ours = rig.stream(INET);
        ours.socket.bind(ANY_PORT);
        SocketAddress bound = ours.socket.localAddress();
        ours.socket.connect(server.getLocalAddress());
        rig.until(() -> ours.events.contains("connected"));
        assertThat(rig.own(server.accept()).getRemoteAddress()).isEqualTo(bound);
    }

    @Test
    void theWildcardMeansLoopback() throws IOException {
        ServerSocketChannel server = rig.peerListener(1);
        StreamProbe ours = rig.stream(INET);
        ours.socket.connect(new InetSocketAddress("0.0.0.0", server.socket().getLocalPort()));
        rig.until(() -> !ours.events.isEmpty());
        assertThat(ours.socket.remoteAddress()).isEqualTo(server.getLocalAddress());
    }

    @Test
    void aRefusalNamesTheAddress() throws IOException {
        SocketChannel deaf = rig.own(SocketChannel.open(INET)).bind(ANY_PORT);
        assertThat(failureOf(INET, deaf.getLocalAddress()))
                .isInstanceOf(ConnectException.class)
                .hasMessageContainingAll("connect to 127.0.0.1:" + deaf.socket().getLocalPort(), "refused");
    }

    @Test
    void anAddressThatCannotBeUsedFailsAsAnEvent(@TempDir Path directory) throws IOException {
        assertThat(failureOf(INET, InetSocketAddress.createUnresolved("name.invalid", 1)))
                .isInstanceOf(UnknownHostException.class)
                .hasMessageContaining("name.invalid:1");
        assertThat(failureOf(INET, new InetSocketAddress(LOOPBACK_6, 1)))
                .hasMessageContainingAll("[0:0:0:0:0:0:0:1]:1", "family INET");
        assertThat(failureOf(UNIX, UnixDomainSocketAddress.of(directory.resolve("missing"))))
                .isInstanceOf(SocketException.class)
                .hasMessageContaining("missing");
        assertThat(failureOf(UNIX, UnixDomainSocketAddress.of(directory.resolve("x".repeat(200)))))
                .hasMessageContaining("too long");
    }

    private IOException failureOf(ProtocolFamily family, SocketAddress remote) throws IOException {
        StreamProbe ours = rig.stream(family);
        ours.socket.setReading(true);
        ours.socket.connect(remote);
        IOException failure = ours.awaitFailure();
        rig.settle();
        ours.socket.close();
        rig.until(() -> ours.closed);
        assertThat(ours.events).containsExactly("connectFailed", "closed");
        return failure;
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "elsewhere a full backlog refuses")
    void closingCancelsAConnectThatHangs() throws IOException {
        SocketAddress full = rig.peerListener(1).getLocalAddress();
        rig.peer(full);
        rig.peer(full);
        StreamProbe ours = rig.stream(INET);
        ours.socket.connect(full);
        rig.settle();
        assertThat(ours.socket.remoteAddress()).isNull();
        ours.socket.close();
        rig.until(() -> ours.closed);
        assertThat(ours.events).containsExactly("closed");
    }

    @Test
    void closingSilencesAConnectThatHasAlreadyFailed() throws IOException {
        StreamProbe ours = rig.stream(INET);
        ours.socket.connect(InetSocketAddress.createUnresolved("name.invalid", 1));
        ours.socket.close();
        rig.until(() -> ours.closed);
        assertThat(ours.events).containsExactly("closed");
    }
}
