package io.gyre.transport;

import static io.gyre.transport.Rig.ANY_PORT;
import static io.gyre.transport.Rig.pattern;
import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardProtocolFamily.UNIX;
import static java.net.StandardSocketOptions.SO_LINGER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.gyre.driver.ConnectionResetException;
import io.gyre.driver.OpenFile;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.Rig.Pair;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Linux's loopback delivers inside the sending call, so these tests know what the kernel holds at each step. */
@EnabledOnOs(OS.LINUX)
class CheckSeamTest extends SeamSuite {
    private static final int MIB = 1024 * 1024;

    private static void reset(SocketChannel peer) throws IOException {
        peer.setOption(SO_LINGER, 0).close();
    }

    @Test
    void anIdleSocketAnswersAndGoesOnReading() throws IOException {
        Pair pair = rig.pair();
        pair.ours().socket.setReading(true);
        rig.settle();
        assertThat(pair.ours().check()).isNull();
        assertThat(pair.ours().check()).isNull();
        rig.settle();
        assertThat(pair.ours().checks).isEqualTo(2);
        rig.write(pair.peer(), pattern(10));
        assertThat(pair.ours().receive(10)).isEqualTo(pattern(10));
    }

    /** More sockets than a poll reports, a dispatch serves, or io_uring has buffers for. */
    @Test
    void noAnswerInACrowdOvertakesItsInput() throws IOException {
        ListenerProbe listener = rig.listen(INET, ANY_PORT);
        List<Pair> pairs = new ArrayList<>();
        for (int i = 0; i < 1100; i++) {
            SocketChannel peer = rig.peer(listener.socket.localAddress());
            rig.until(() -> !listener.accepted.isEmpty());
            pairs.add(new Pair(rig.attach(listener.accepted.removeFirst()), peer));
            pairs.getLast().ours().socket.setReading(true);
        }
        rig.settle();
        for (Pair pair : pairs) {
            pair.peer().write(ByteBuffer.allocate(1));
        }
        // What this collects is not yet dispatched when the checks are asked for.
        rig.driver.await(0);
        pairs.reversed().forEach(pair -> pair.ours().socket.check());
        rig.until(() -> pairs.stream().allMatch(pair -> pair.ours().checks == 1));
        assertThat(pairs).allSatisfy(pair -> assertThat(pair.ours().events).containsExactly("received", "checked"));
    }

    @Test
    void inputThatArrivedAfterThePollComesFirst() throws IOException {
        Pair pair = rig.pair();
        pair.ours().socket.setReading(true);
        rig.settle();
        pair.peer().shutdownOutput();
        assertThat(pair.ours().check()).isNull();
        assertThat(pair.ours().events).containsExactly("endOfInput", "checked");
    }

    @Test
    void aConnectThatHasEndedComesFirstAndOneThatHangsDoesNotHoldTheAnswerBack() throws IOException {
        ServerSocketChannel listener = rig.peerListener(1);
        for (int i = 0; i < 2; i++) {
            StreamProbe admitted = rig.stream(INET);
            admitted.socket.connect(listener.getLocalAddress());
            assertThat(admitted.check()).isNull();
            assertThat(admitted.events).containsExactly("connected", "checked");
        }
        StreamProbe waiting = rig.stream(INET);
        waiting.socket.connect(listener.getLocalAddress());
        assertThat(waiting.check()).isNull();
        assertThat(waiting.events).containsExactly("checked");
    }

    @Test
    void aSendThatTheKernelHasTakenComesFirst() throws IOException {
        StreamProbe ours = rig.pair().ours();
        ours.send(pattern(10));
        assertThat(ours.check()).isNull();
        assertThat(ours.unsent).isZero();
    }

    @Test
    void aSlowReadersProgressShowsBeforeTheSocketIsCalledWritable() throws IOException {
        Pair pair = rig.pair();
        StreamProbe ours = pair.ours();
        ours.send(pattern(16 * MIB));
        rig.settle();
        ours.check();
        long unsent = ours.unsent;
        rig.read(pair.peer(), 512 * 1024);
        rig.until(() -> ours.check() == null && ours.unsent < unsent);
    }

    @Test
    void aResetIsFoundBehindUnreadInputWhichStaysReadable() throws IOException {
        findsAResetBehindUnreadInput(rig.pair());
    }

    @Test
    void aResetIsFoundAfterTheOutputHasEnded() throws IOException {
        assumeFalse(transport.name().equals("nio"), "the JDK shows this reset as it shows an orderly end");
        Pair pair = rig.pair();
        pair.ours().socket.shutdownOutput();
        findsAResetBehindUnreadInput(pair);
    }

    private void findsAResetBehindUnreadInput(Pair pair) throws IOException {
        rig.write(pair.peer(), pattern(1000));
        assertThat(pair.ours().check()).isNull();
        reset(pair.peer());
        assertThat(pair.ours().check())
                .isInstanceOf(ConnectionResetException.class)
                .hasMessageContaining("127.0.0.1");
        assertThat(pair.ours().check()).as("a second answer").isNull();
        assertThat(pair.ours().events).containsExactly("checked");
        assertThat(pair.ours().receive(1000)).isEqualTo(pattern(1000));
    }

    @Test
    void aResetThatAReceiveReportsIsNotReportedAgain() throws IOException {
        Pair pair = rig.pair();
        pair.ours().socket.setReading(true);
        rig.settle();
        reset(pair.peer());
        assertThat(pair.ours().check()).isNull();
        assertThat(pair.ours().events).containsExactly("receiveFailed", "checked");
        assertThat(pair.ours().failures).singleElement().isInstanceOf(ConnectionResetException.class);
    }

    @Test
    void anOrderlyEndIsNoFailure(@TempDir Path directory) throws IOException {
        for (Pair pair : List.of(rig.pair(), rig.pair(UNIX, UnixDomainSocketAddress.of(directory.resolve("s"))))) {
            rig.write(pair.peer(), pattern(10));
            pair.peer().close();
            assertThat(pair.ours().check()).isNull();
            pair.ours().socket.shutdownOutput();
            assertThat(pair.ours().check()).isNull();
            assertThat(pair.ours().receive(10)).isEqualTo(pattern(10));
            rig.until(() -> pair.ours().inputEnded);
            assertThat(pair.ours().failures).isEmpty();
        }
    }

    @Test
    void aSocketThatLeavesDoesNotAnswer() throws IOException {
        StreamProbe closing = rig.pair().ours();
        StreamProbe moving = rig.pair().ours();
        closing.socket.check();
        closing.socket.close();
        moving.socket.check();
        moving.socket.detach();
        rig.until(() -> closing.closed && moving.detached);
        StreamProbe moved = rig.attach(moving.socket);
        rig.settle();
        assertThat(closing.checks + moving.checks + moved.checks).isZero();
    }

    @Test
    void everyKindOfSendNamesAResetByType(@TempDir Path directory) throws IOException {
        OpenFile file = rig.driver.openFile(Files.write(directory.resolve("f"), pattern(100)));
        rig.own(file::close);
        for (boolean fromFile : List.of(false, true)) {
            Pair pair = rig.pair();
            reset(pair.peer());
            // The first gets ECONNRESET, and the second EPIPE.
            for (int i = 0; i < 2; i++) {
                if (fromFile) {
                    pair.ours().sendFile(file, 0, 100);
                } else {
                    pair.ours().send(pattern(100));
                }
                assertThat(pair.ours().awaitFailure()).isInstanceOf(ConnectionResetException.class);
            }
        }
    }

    @Test
    void undeliveredBytesAreThoseThatThePeersSystemLacks() throws IOException {
        Pair pair = rig.pair();
        StreamSocket socket = pair.ours().socket;
        if (transport.name().equals("nio")) {
            assertThat(socket.undeliveredBytes()).isEqualTo(StreamSocket.UNKNOWN);
            return;
        }
        assertThat(socket.undeliveredBytes()).isZero();
        long taken = socket.sendNow(rig.segments(pattern(MIB), 64 * 1024), MIB);
        assertThat(socket.undeliveredBytes()).isBetween(1L, taken);
        socket.shutdownOutput();
        rig.read(pair.peer(), (int) taken);
        rig.until(() -> socket.undeliveredBytes() == 0);
    }

    @Test
    void undeliveredBytesOutlastAResetAndLeaveOutTheEnd() throws IOException {
        assumeFalse(transport.name().equals("nio"), "needs a native transport");
        Pair pair = rig.pair();
        StreamSocket socket = pair.ours().socket;
        long taken = socket.sendNow(rig.segments(pattern(MIB), 64 * 1024), MIB);
        socket.shutdownOutput();
        rig.until(() -> socket.undeliveredBytes()
                == taken - pair.peer().socket().getInputStream().available());
        long before = socket.undeliveredBytes();
        reset(pair.peer());
        assertThat(socket.undeliveredBytes()).isPositive().isLessThanOrEqualTo(before);
    }
}
