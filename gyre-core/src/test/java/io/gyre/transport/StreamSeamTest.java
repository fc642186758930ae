package io.gyre.transport;

import static io.gyre.transport.Rig.pattern;
import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardProtocolFamily.UNIX;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.internal.Segment;
import io.gyre.transport.Rig.Pair;
import java.io.IOException;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class StreamSeamTest extends SeamSuite {
    private static final int MIB = 1024 * 1024;

    @Test
    void carriesMoreThanTheSocketsHoldInBothDirectionsAtOnce() throws IOException {
        exchange(rig.pair());
    }

    @Test
    void unixDomainStreamsDoTheSame(@TempDir Path directory) throws IOException {
        exchange(rig.pair(UNIX, UnixDomainSocketAddress.of(directory.resolve("s"))));
    }

    private void exchange(Pair pair) throws IOException {
        byte[] out = pattern(6 * MIB);
        byte[] in = pattern(5 * MIB + 1);
        pair.ours().socket.setReading(true);
        pair.ours().send(out);
        rig.write(pair.peer(), in);
        assertThat(rig.read(pair.peer(), out.length)).isEqualTo(out);
        assertThat(pair.ours().receive(in.length)).isEqualTo(in);
    }

    @Test
    void gathersMoreSegmentsThanOneSystemCallTakes() throws IOException {
        Pair pair = rig.pair();
        byte[] data = pattern(15_000);
        pair.ours().send(rig.segments(data, 3), data.length);
        assertThat(rig.read(pair.peer(), data.length)).isEqualTo(data);
    }

    @Test
    void sendsNoMoreThanItWasAskedTo() throws IOException {
        Pair pair = rig.pair();
        byte[] data = pattern(100);
        Segment first = rig.segments(data, 40);
        pair.ours().send(first, 10);
        rig.until(() -> pair.ours().unsent == 0);
        pair.ours().send(first, 45);
        rig.until(() -> pair.ours().unsent == 0);
        pair.ours().socket.shutdownOutput();
        assertThat(rig.read(pair.peer(), 55)).isEqualTo(Arrays.copyOf(data, 55));
        rig.expectEnd(pair.peer());
    }

    @Test
    void dataAndEndThatArriveTogetherAreBothDeliveredOnceReadingStarts() throws IOException {
        Pair pair = rig.pair();
        rig.write(pair.peer(), pattern(32 * 1024));
        pair.peer().shutdownOutput();
        rig.settle();
        assertThat(pair.ours().events).isEmpty();

        pair.ours().socket.setReading(true);
        rig.until(() -> pair.ours().inputEnded);
        assertThat(pair.ours().events).containsExactly("received", "endOfInput");
        assertThat(pair.ours().input.toByteArray()).isEqualTo(pattern(32 * 1024));
    }

    @Test
    void aHalfClosedStreamIsIdleAndCanStillReply() throws IOException {
        Pair pair = rig.pair();
        pair.ours().socket.setReading(true);
        pair.peer().shutdownOutput();
        rig.until(() -> pair.ours().inputEnded);
        pair.ours().socket.setReading(false);
        pair.ours().socket.setReading(true);
        rig.settle();
        pair.ours().send(pattern(10));
        assertThat(rig.read(pair.peer(), 10)).isEqualTo(pattern(10));
    }

    @Test
    void inputGoesOnAfterTheOutputHasEnded() throws IOException {
        Pair pair = rig.pair();
        pair.ours().socket.shutdownOutput();
        rig.expectEnd(pair.peer());
        rig.write(pair.peer(), pattern(10));
        assertThat(pair.ours().receive(10)).isEqualTo(pattern(10));
    }

    @Test
    void endingTheInputIsReportedAsItsEnd() throws IOException {
        StreamProbe ours = rig.pair().ours();
        ours.socket.setReading(true);
        rig.settle();
        ours.socket.shutdownInput();
        rig.until(() -> ours.inputEnded);
        assertThat(ours.events).containsExactly("endOfInput");
    }

    @Test
    void stoppingAtEveryReceiveLosesNothing() throws IOException {
        Pair pair = rig.pair();
        byte[] data = pattern(3 * MIB);
        ByteBuffer rest = ByteBuffer.wrap(data);
        pair.ours().onReceive = () -> pair.ours().socket.setReading(false);
        rig.until(() -> {
            pair.peer().write(rest);
            pair.ours().socket.setReading(true);
            return pair.ours().input.size() == data.length;
        });
        assertThat(pair.ours().input.toByteArray()).isEqualTo(data);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void urgentDataDoesNotStallWhatFollowsIt() throws IOException {
        Pair pair = rig.pair();
        rig.write(pair.peer(), new byte[] {1, 2});
        pair.peer().socket().sendUrgentData(99);
        rig.write(pair.peer(), new byte[] {3, 4});
        rig.settle();
        assertThat(pair.ours().receive(4)).containsExactly(1, 2, 3, 4);
    }

    @Test
    void anIdleStreamHoldsNoPooledMemory() throws IOException {
        Pair pair = rig.pair();
        rig.write(pair.peer(), pattern(10));
        pair.ours().receive(10);
        rig.settle();
        assertThat(rig.pool.usedBytes()).isEqualTo(rig.driver.reservedBytes());
    }

    @Test
    void aBusyStreamLetsAnotherBeServed() throws IOException {
        Pair busy = rig.pair();
        Pair quiet = rig.pair();
        ByteBuffer flood = ByteBuffer.allocateDirect(256 * 1024);
        busy.peer().write(flood);
        busy.ours().onReceive = () -> {
            assertThat(busy.ours().input.size()).as("bytes taken meanwhile").isLessThan(32 * MIB);
            try {
                busy.peer().write(flood.clear());
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        };
        busy.ours().receive(1);
        rig.write(quiet.peer(), pattern(10));
        assertThat(quiet.ours().receive(10)).isEqualTo(pattern(10));
    }

    @Test
    void aResetFailsTheReceiveAndNamesThePeer() throws IOException {
        Pair pair = rig.pair();
        int port = pair.peer().socket().getLocalPort();
        pair.ours().socket.setReading(true);
        reset(pair);
        assertThat(pair.ours().awaitFailure())
                .isInstanceOf(SocketException.class)
                .hasMessageContainingAll("receive from 127.0.0.1:" + port, "Connection reset");
        assertThat(pair.ours().events).containsExactly("receiveFailed");
        assertThat(pair.ours().socket.remoteAddress()).hasToString("/127.0.0.1:" + port);
    }

    @Test
    void aResetFailsTheSendInFlight() throws IOException {
        Pair pair = stalled();
        reset(pair);
        assertThat(pair.ours().awaitFailure())
                .isInstanceOf(SocketException.class)
                .hasMessageContaining("send to");
        rig.settle();
    }

    @Test
    void aStreamThatIsResetWhileNotReadingIsIdle() throws IOException {
        Pair pair = rig.pair();
        reset(pair);
        rig.settle();
        assertThat(pair.ours().events).isEmpty();
        pair.ours().socket.shutdownOutput();
    }

    private static void reset(Pair pair) throws IOException {
        pair.peer().setOption(SO_LINGER, 0);
        pair.peer().close();
    }

    /** A connection with a send in flight that its peer does not read. */
    private Pair stalled() throws IOException {
        Pair pair = rig.pair();
        pair.ours().socket.setOption(SO_SNDBUF, 16 * 1024);
        pair.peer().setOption(SO_RCVBUF, 64 * 1024);
        pair.ours().send(pattern(2 * MIB));
        rig.settle();
        assertThat(pair.ours().inFlight).isTrue();
        pair.ours().events.clear();
        return pair;
    }

    @Test
    void closingAbandonsTheSendInFlightAndDoesNotLinger() throws IOException {
        Pair pair = stalled();
        pair.ours().socket.setOption(SO_LINGER, 600);
        pair.ours().socket.close();
        pair.ours().socket.close();
        rig.until(() -> pair.ours().closed);
        assertThat(pair.ours().events).containsExactly("closed");

        ByteBuffer arrived = ByteBuffer.allocate(2 * MIB);
        rig.until(() -> pair.peer().read(arrived) < 0);
        assertThat(arrived.flip()).isEqualTo(ByteBuffer.wrap(pattern(2 * MIB), 0, arrived.limit()));
    }

    @Test
    void abortingResetsThePeer() throws IOException {
        Pair pair = rig.pair();
        pair.ours().socket.abort();
        rig.until(() -> pair.ours().closed);
        assertThatThrownBy(() -> rig.read(pair.peer(), 1)).isInstanceOf(SocketException.class);
    }

    @Test
    void closingFromAnEventSilencesBothThatStreamAndAnotherThatIsReady() throws IOException {
        Pair a = rig.pair();
        Pair b = rig.pair();
        Runnable closeBoth = () -> {
            a.ours().socket.close();
            b.ours().socket.close();
        };
        for (Pair pair : new Pair[] {a, b}) {
            rig.write(pair.peer(), pattern(10));
            pair.peer().shutdownOutput();
            pair.ours().onReceive = closeBoth;
        }
        a.ours().socket.setReading(true);
        b.ours().socket.setReading(true);
        rig.until(() -> a.ours().closed && b.ours().closed);
        assertThat(a.ours().input.size() + b.ours().input.size()).isEqualTo(10);
        assertThat(a.ours().inputEnded || b.ours().inputEnded).isFalse();
    }

    @Test
    void aStreamMovesToAnotherDriverAndBackWithoutLosingAByte() throws IOException {
        Pair pair = rig.pair();
        try (Rig other = new Rig(transport)) {
            byte[] data = pattern(30_000);
            StreamProbe probe = pair.ours();
            ByteBuffer arrived = ByteBuffer.allocate(data.length);
            for (int round = 1; round <= 6; round++) {
                probe.rig.write(pair.peer(), Arrays.copyOfRange(data, (round - 1) * 5000, round * 5000));
                probe.socket.setReading(true);
                probe.rig.turn(0);
                StreamProbe leaving = probe;
                leaving.socket.detach();
                leaving.rig.until(() -> leaving.detached);
                arrived.put(leaving.input.toByteArray());
                probe = (round % 3 == 1 ? other : rig).attach(leaving.socket);
            }
            arrived.put(probe.receive(arrived.remaining()));
            assertThat(arrived.array()).isEqualTo(data);
        }
    }

    @Test
    void closingWhileDetachingEndsInClosed() throws IOException {
        StreamProbe ours = rig.pair().ours();
        ours.socket.detach();
        ours.socket.close();
        rig.until(() -> ours.closed);
        assertThat(ours.events).containsExactly("closed");
    }

    @Test
    void closingTheDriverClosesItsSocketsWithNoEvents() throws IOException {
        Pair pair = stalled();
        StreamProbe unconnected = rig.stream(INET);
        rig.driver.close();
        pair.peer().configureBlocking(true);
        assertThat(pair.peer().socket().getInputStream().readAllBytes()).hasSizeLessThan(2 * MIB);
        assertThat(pair.ours().events).isEmpty();
        assertThat(unconnected.events).isEmpty();
    }
}
