package io.gyre.transport;

import static io.gyre.transport.Rig.ANY_PORT;
import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardProtocolFamily.UNIX;
import static java.net.StandardSocketOptions.SO_REUSEPORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.driver.ListeningSocket;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.Rig.Pair;
import java.io.IOException;
import java.net.BindException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class ListenSeamTest extends SeamSuite {
    @Test
    void acceptsABacklogLargerThanOneTurnsBudgetOnceAsked() throws IOException {
        ListenerProbe listener = rig.listen(INET, ANY_PORT);
        listener.socket.setReading(false);
        rig.settle();
        List<SocketAddress> peers = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            peers.add(rig.peer(listener.socket.localAddress()).getLocalAddress());
        }
        rig.settle();
        assertThat(listener.accepted).isEmpty();

        listener.socket.setReading(true);
        rig.until(() -> listener.accepted.size() == peers.size());
        for (StreamSocket accepted : listener.accepted) {
            assertThat(peers.remove(accepted.remoteAddress())).isTrue();
            assertThat(accepted.localAddress()).isEqualTo(listener.socket.localAddress());
        }
    }

    @Test
    void mayBeAttachedAndReadingBeforeItListens() throws IOException {
        ListenerProbe listener = new ListenerProbe(rig, rig.network.openListening(INET));
        listener.socket.attach(rig.driver, listener);
        listener.socket.setReading(true);
        rig.settle();
        assertThat(listener.socket.localAddress()).isNull();
        listener.socket.listen(ANY_PORT, 5);
        rig.peer(listener.socket.localAddress());
        rig.until(() -> !listener.events.isEmpty());
        assertThat(listener.events).containsExactly("accepted");
    }

    @Test
    void anAcceptedSocketThatNeverGetsALoopClosesAtOnce() throws IOException {
        ListenerProbe listener = rig.listen(INET, ANY_PORT);
        SocketChannel peer = rig.peer(listener.socket.localAddress());
        rig.until(() -> !listener.accepted.isEmpty());
        listener.accepted.getFirst().close();
        peer.configureBlocking(true);
        assertThat(peer.socket().getInputStream().read()).isEqualTo(-1);
    }

    @Test
    void aPortInUseIsABindExceptionThatNamesIt() throws IOException {
        ServerSocketChannel taken = rig.peerListener(1);
        assertThatThrownBy(() -> rig.listen(INET, taken.getLocalAddress()))
                .isInstanceOf(BindException.class)
                .hasMessageContainingAll("bind to 127.0.0.1:" + taken.socket().getLocalPort(), "in use");
    }

    @Test
    void thePortIsFreeWhenClosedFiresEvenWithAConnectionInTimeWait() throws IOException {
        Pair pair = rig.pair();
        SocketAddress address = pair.ours().socket.localAddress();
        pair.ours().socket.close();
        rig.expectEnd(pair.peer());
        pair.peer().close();
        for (int i = 0; i < 200; i++) {
            ListenerProbe listener = rig.listen(INET, address);
            rig.turn(0);
            listener.socket.close();
            rig.until(() -> listener.closed);
        }
        assertThat(rig.listen(INET, address).socket.localAddress()).isEqualTo(address);
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "only Linux spreads the connections")
    void listenersThatShareAPortShareItsConnections() throws IOException {
        ListenerProbe first = sharing(ANY_PORT);
        ListenerProbe second = sharing(first.socket.localAddress());
        for (int i = 0; i < 50; i++) {
            rig.peer(first.socket.localAddress());
        }
        rig.until(() -> first.accepted.size() + second.accepted.size() == 50);
        assertThat(first.accepted).isNotEmpty();
        assertThat(second.accepted).isNotEmpty();
    }

    private ListenerProbe sharing(SocketAddress address) throws IOException {
        ListenerProbe listener = new ListenerProbe(rig, rig.network.openListening(INET));
        listener.socket.attach(rig.driver, listener);
        listener.socket.setOption(SO_REUSEPORT, true);
        listener.socket.bind(address);
        listener.socket.setReading(true);
        return listener;
    }

    @Test
    void aUnixDomainListenerRemovesItsFile(@TempDir Path directory) throws IOException {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(directory.resolve("s"));
        Pair pair = rig.pair(UNIX, address);
        assertThat(address.getPath()).doesNotExist();
        assertThat(pair.ours().socket.localAddress()).isEqualTo(address);
        assertThat(pair.ours().socket.remoteAddress()).isEqualTo(UnixDomainSocketAddress.of(""));

        rig.listen(UNIX, address);
        rig.driver.close();
        assertThat(address.getPath()).doesNotExist();
    }

    @Test
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "files have no identity there")
    void aUnixDomainListenerRemovesNoFileButItsOwn(@TempDir Path directory) throws IOException {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(directory.resolve("s"));
        ListenerProbe first = rig.listen(UNIX, address);
        ListeningSocket refused = rig.network.openListening(UNIX);
        assertThatThrownBy(() -> refused.bind(address)).isInstanceOf(BindException.class);
        refused.close();
        assertThat(address.getPath()).exists();

        Files.delete(address.getPath());
        rig.listen(UNIX, address);
        first.socket.close();
        rig.until(() -> first.closed);
        assertThat(address.getPath()).exists();
    }
}
