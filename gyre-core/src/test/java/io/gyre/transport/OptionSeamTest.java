package io.gyre.transport;

import static io.gyre.transport.TransportOptions.TCP_USER_TIMEOUT;
import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardProtocolFamily.UNIX;
import static java.net.StandardSocketOptions.IP_MULTICAST_LOOP;
import static java.net.StandardSocketOptions.IP_MULTICAST_TTL;
import static java.net.StandardSocketOptions.IP_TOS;
import static java.net.StandardSocketOptions.SO_BROADCAST;
import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEADDR;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPCOUNT;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPIDLE;
import static jdk.net.ExtendedSocketOptions.TCP_KEEPINTERVAL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.driver.PacketSocket;
import io.gyre.driver.Socket;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.SocketOption;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import jdk.net.ExtendedSocketOptions;
import jdk.net.UnixDomainPrincipal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class OptionSeamTest extends SeamSuite {
    @Test
    void streamOptionsMeanWhatTheyDoInTheJdk() throws IOException {
        for (ProtocolFamily family : List.of(INET, rig.network.widestFamily())) {
            Socket<?> ours = rig.ownSocket(rig.network.openStream(family));
            NetworkChannel jdk = rig.own(SocketChannel.open(family));
            agree(ours, jdk, TCP_NODELAY, List.of(true, false));
            agree(ours, jdk, SO_KEEPALIVE, List.of(true, false));
            agree(ours, jdk, SO_REUSEADDR, List.of(true, false));
            agree(ours, jdk, SO_SNDBUF, List.of(20_000));
            agree(ours, jdk, SO_RCVBUF, List.of(30_000));
            agree(ours, jdk, SO_LINGER, List.of(0, 7, -5));
            agree(ours, jdk, IP_TOS, List.of(0x10));
            agree(ours, jdk, TCP_KEEPIDLE, List.of(31));
            agree(ours, jdk, TCP_KEEPINTERVAL, List.of(7));
            agree(ours, jdk, TCP_KEEPCOUNT, List.of(3));
        }
    }

    @Test
    void datagramOptionsMeanWhatTheyDoInTheJdk() throws IOException {
        for (ProtocolFamily family : List.of(INET, rig.network.widestFamily())) {
            Socket<?> ours = rig.ownSocket(rig.network.openPacket(family));
            NetworkChannel jdk = rig.own(DatagramChannel.open(family));
            agree(ours, jdk, SO_BROADCAST, List.of(true));
            agree(ours, jdk, IP_TOS, List.of(0x10));
            agree(ours, jdk, IP_MULTICAST_TTL, List.of(0, 255));
            agree(ours, jdk, IP_MULTICAST_LOOP, List.of(false, true));
        }
    }

    private static <T> void agree(Socket<?> ours, NetworkChannel jdk, SocketOption<T> option, List<T> values)
            throws IOException {
        assertThat(ours.getOption(option)).as("default %s", option).isEqualTo(jdk.getOption(option));
        for (T value : values) {
            ours.setOption(option, value);
            jdk.setOption(option, value);
            assertThat(ours.getOption(option)).as("%s set to %s", option, value).isEqualTo(jdk.getOption(option));
        }
    }

    @Test
    void theUserTimeoutNeedsANativeTransportOnLinux() throws IOException {
        Socket<?> socket = rig.pair().ours().socket;
        if (transport.name().equals("nio") || !OS.LINUX.isCurrentOs()) {
            lacks(socket, TCP_USER_TIMEOUT, 1234);
        } else {
            socket.setOption(TCP_USER_TIMEOUT, 1234);
            assertThat(socket.getOption(TCP_USER_TIMEOUT)).isEqualTo(1234);
        }
    }

    @Test
    void anOptionOfAnotherKindOfSocketIsRefusedByName() throws IOException {
        lacks(rig.ownSocket(rig.network.openStream(UNIX)), TCP_NODELAY, true);
        lacks(rig.ownSocket(rig.network.openListening(INET)), SO_LINGER, 1);
        lacks(rig.ownSocket(rig.network.openPacket(INET)), SO_KEEPALIVE, true);
    }

    private <T> void lacks(Socket<?> socket, SocketOption<T> option, T value) {
        assertThatThrownBy(() -> socket.setOption(option, value))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessageContainingAll(option.name(), transport.name());
        assertThatThrownBy(() -> socket.getOption(option)).isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void aValueOutOfRangeIsRefused() throws IOException {
        Socket<?> socket = rig.ownSocket(rig.network.openPacket(INET));
        assertThatThrownBy(() -> socket.setOption(SO_RCVBUF, -1)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> socket.setOption(IP_MULTICAST_TTL, 256)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aClosedSocketNeverTouchesTheOneThatTookItsDescriptor() throws IOException {
        Socket<?> closed = rig.network.openStream(INET);
        closed.close();
        Socket<?> successor = rig.ownSocket(rig.network.openStream(INET));
        closed.close();
        assertThatThrownBy(() -> closed.setOption(TCP_NODELAY, true)).isInstanceOf(ClosedChannelException.class);
        assertThat(successor.getOption(TCP_NODELAY)).isFalse();
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void aUnixDomainPeersCredentialsAreTheJdks(@TempDir Path directory) throws IOException {
        Rig.Pair pair = rig.pair(UNIX, UnixDomainSocketAddress.of(directory.resolve("s")));
        UnixDomainPrincipal expected = pair.peer().getOption(ExtendedSocketOptions.SO_PEERCRED);
        assertThat(pair.ours().socket.getOption(ExtendedSocketOptions.SO_PEERCRED))
                .isEqualTo(expected)
                .hasToString(expected.toString());
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theJdksOtherExtendedOptionsWork() throws IOException {
        assertThat(rig.pair().ours().socket.getOption(ExtendedSocketOptions.SO_INCOMING_NAPI_ID))
                .isZero();
        for (ProtocolFamily family : List.of(INET, rig.network.widestFamily())) {
            PacketSocket socket = rig.ownSocket(rig.network.openPacket(family));
            for (boolean on : List.of(true, false)) {
                socket.setOption(ExtendedSocketOptions.IP_DONTFRAGMENT, on);
                assertThat(socket.getOption(ExtendedSocketOptions.IP_DONTFRAGMENT))
                        .isEqualTo(on);
            }
        }
    }
}
