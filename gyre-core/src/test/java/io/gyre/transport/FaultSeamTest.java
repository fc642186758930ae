package io.gyre.transport;

import static io.gyre.transport.Rig.ANY_PORT;
import static io.gyre.transport.Rig.pattern;
import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardSocketOptions.SO_LINGER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.transport.Probe.InjectedError;
import io.gyre.transport.Rig.Pair;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a listener throws costs its own socket. The rig shows that no descriptor or segment leaks, and nothing spins. */
class FaultSeamTest extends SeamSuite {
    private interface Trigger {
        void pull(Pair pair) throws IOException;
    }

    @Test
    void aStreamWhoseListenerThrowsIsAbortedAlone() throws IOException {
        Pair bystander = rig.pair();
        throwFrom("received", pair -> rig.write(pair.peer(), pattern(10)));
        throwFrom("endOfInput", pair -> pair.peer().shutdownOutput());
        throwFrom("receiveFailed", pair -> pair.peer().setOption(SO_LINGER, 0).close());
        throwFrom("checked", pair -> pair.ours().socket.check());
        throwFrom("sent", pair -> {
            pair.ours().send(pattern(16 << 20));
            ByteBuffer room = ByteBuffer.allocate(1 << 20);
            rig.until(() -> pair.ours().fault != null || pair.peer().read(room.clear()) < 0);
        });
        rig.write(bystander.peer(), pattern(10));
        assertThat(bystander.ours().receive(10)).isEqualTo(pattern(10));
    }

    private void throwFrom(String event, Trigger trigger) throws IOException {
        Pair pair = rig.pair();
        pair.ours().throwsFrom.add(event);
        pair.ours().socket.setReading(true);
        trigger.pull(pair);
        expectAbort(pair.ours(), event);
    }

    private void expectAbort(Probe probe, String event) throws IOException {
        rig.until(() -> probe.closed);
        rig.settle();
        assertThat(probe.events).containsExactly(event, "failed", "closed");
        assertThat(probe.fault).isInstanceOf(InjectedError.class);
    }

    @Test
    void aListenerMayThrowFromEveryEventInTurn() throws IOException {
        StreamProbe probe = rig.stream(INET);
        probe.throwsFrom.addAll(List.of("connected", "failed", "closed"));
        probe.socket.connect(rig.peerListener(1).getLocalAddress());
        expectAbort(probe, "connected");
    }

    @Test
    void aConnectionThatTheListenerDoesNotTakeIsResetAndTheNextIsServed() throws IOException {
        ListenerProbe listener = rig.listen(INET, ANY_PORT);
        listener.throwsFrom.add("accepted");
        SocketChannel lost = rig.peer(listener.socket.localAddress());
        rig.peer(listener.socket.localAddress());
        assertThat(listener.awaitFailure()).hasCauseInstanceOf(InjectedError.class);
        rig.settle();
        assertThatThrownBy(() -> rig.expectEnd(lost)).isInstanceOf(SocketException.class);

        listener.throwsFrom.clear();
        listener.socket.setReading(true);
        rig.until(() -> listener.accepted.size() == 1);
    }

    @Test
    void aDatagramSocketWhoseListenerThrowsIsClosed() throws IOException {
        PacketProbe probe = new PacketProbe(rig, INET, ANY_PORT);
        probe.throwsFrom.add("received");
        rig.own(DatagramChannel.open(INET)).bind(ANY_PORT).send(ByteBuffer.allocate(1), probe.socket.localAddress());
        expectAbort(probe, "received");
    }
}
