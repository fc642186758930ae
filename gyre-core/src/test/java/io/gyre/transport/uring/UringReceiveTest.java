package io.gyre.transport.uring;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import io.gyre.transport.posix.Errno;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UringReceiveTest {
    private static final int BUFFER = ReceiveBuffers.BUFFER_BYTES;

    @ParameterizedTest
    @EnumSource
    void pausingAndResumingInOneTurnLosesNothing(Rings rings) throws IOException {
        try (Rig rig = new Rig(rings.transport())) {
            Rig.Link link = rig.link();
            link.end().afterReceive = data -> {
                data.release();
                link.end().socket.setReading(false);
                link.end().socket.setReading(true);
            };
            for (int i = 0; i < 3000; i++) {
                link.peer().send(1 + i % 100);
                rig.runUntil(() -> link.end().received == link.peer().sent);
            }
            assertThat(link.end().events).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void resumingWhileTheCancelIsInFlightLosesNothing(Rings rings) throws IOException {
        Random random = new Random(28);
        try (Rig rig = new Rig(rings.transport())) {
            Rig.Link link = rig.link();
            End end = link.end();
            for (int i = 0; i < 10_000; i++) {
                switch (random.nextInt(4)) {
                    case 0 -> link.peer().send(1 + random.nextInt(random.nextInt(100) == 0 ? 100_000 : 200));
                    case 1 -> end.socket.setReading(random.nextBoolean());
                    case 2 -> rig.driver.await(0);
                    default -> rig.driver.dispatch();
                }
            }
            link.peer().close();
            end.socket.setReading(true);
            rig.runUntil(() -> !end.events.isEmpty());
            assertThat(end.events).containsExactly("endOfInput");
            assertThat(end.received).isEqualTo(link.peer().sent);
        }
    }

    @Test
    void whatArrivesAfterAStopIsBoundedByTheBuffers() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            Rig.Link link = rig.link();
            rig.settle();
            long reserved = rig.driver.reservedBytes();
            link.end().afterReceive = data -> {
                data.release();
                link.end().socket.setReading(false);
            };
            while (link.peer().send(64 * 1024) > 0) {
                assertThat(link.end().received).isZero();
            }
            rig.runUntil(() -> link.end().received > 0);
            rig.settle();
            assertThat(link.peer().sent).isGreaterThan(reserved);
            assertThat(link.end().received).isLessThanOrEqualTo(reserved);
            assertThat(rig.driver.reservedBytes()).isEqualTo(reserved);
        }
    }

    @Test
    void aListenerThatKeepsItsDataTakesNoBuffersFromOthers() throws IOException {
        try (Rig rig = new Rig(TestRings.tiny())) {
            Rig.Link hoarder = rig.link();
            Rig.Link other = rig.link();
            List<Segment> kept = new ArrayList<>();
            hoarder.end().afterReceive = kept::add;
            for (int i = 0; i < 50; i++) {
                hoarder.peer().send(10);
                other.peer().send(10);
                rig.runUntil(() ->
                        other.end().received == other.peer().sent && hoarder.end().received == hoarder.peer().sent);
            }
            assertThat(kept).hasSize(50);
            kept.forEach(Segment::release);
        }
    }

    @Test
    void aFloodDoesNotStarveAQuietConnection() throws IOException {
        try (Rig rig = new Rig(TestRings.tiny())) {
            List<Rig.Link> floods = List.of(rig.link(), rig.link(), rig.link());
            Rig.Link quiet = rig.link();
            for (int turn = 0; turn < 100; turn++) {
                floods.forEach(flood -> flood.peer().send(32 * 1024));
                if (quiet.end().received == quiet.peer().sent) {
                    quiet.peer().send(1);
                }
                rig.turn(1_000_000);
            }
            assertThat(quiet.end().received).isGreaterThan(10);
        }
    }

    @Test
    void buffersAreTakenAtTheFirstReadAndGrowWithTheCrowd() throws IOException {
        try (Rig rig = new Rig(TestRings.sized(128, 1024, 32))) {
            rig.settle();
            assertThat(rig.pool.usedBytes()).isZero();

            List<Rig.Link> links = new ArrayList<>();
            for (int i = 0; i < 100; i++) {
                links.add(rig.link());
            }
            rig.settle();
            assertThat(rig.driver.reservedBytes()).isEqualTo(16 * BUFFER);

            links.forEach(link -> link.peer().send(64));
            rig.runUntil(() -> links.stream().allMatch(link -> link.end().received == 64));
            rig.settle();
            assertThat(rig.driver.reservedBytes()).isEqualTo(32 * BUFFER).isEqualTo(rig.pool.usedBytes());
        }
    }

    @ParameterizedTest
    @EnumSource
    void buffersGoBackWithTheLastStreamAndReturnWithTheNext(Rings rings) throws IOException {
        try (Rig rig = new Rig(rings.transport())) {
            for (int round = 0; round < 40; round++) {
                Rig.Link link = rig.link();
                for (int i = 0; i < round; i++) {
                    link.peer().send(100);
                    rig.runUntil(() -> link.end().received == link.peer().sent);
                }
                link.end().socket.close();
                rig.runUntil(() -> link.end().events.contains("closed"));
                rig.settle();
                assertThat(rig.pool.usedBytes()).isZero();
                rig.pool.trim();
            }
        }
    }

    @Test
    void bulkDataArrivesInLargeSegmentsAndSmallMessagesStillFollow() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            Rig.Link link = rig.link();
            for (int round = 0; round < 3; round++) {
                link.end().largestSegment = 0;
                for (int i = 0; i < 28; i++) {
                    link.peer().send(i < 8 ? 256 * 1024 : 10);
                    rig.runUntil(() -> link.end().received == link.peer().sent);
                }
                assertThat(link.end().largestSegment).isEqualTo(SegmentPool.LARGEST);
            }
        }
    }

    @Test
    void theBufferRingsCounterWraps() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            Rig.Link link = rig.link();
            link.peer().channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            for (int i = 0; i < (1 << 16) + 100; i++) {
                link.peer().send(1);
                rig.runUntil(() -> link.end().received == link.peer().sent);
            }
            assertThat(link.end().received).isGreaterThan(1 << 16);
        }
    }

    @Test
    void hundredsOfClientsAreServedOnTinyRingsWhileMoreConnect() throws IOException {
        try (Rig rig = new Rig(TestRings.tiny())) {
            rig.echoes = true;
            List<Peer> peers = new ArrayList<>();
            for (int wave = 0; wave < 10; wave++) {
                for (int i = 0; i < 30; i++) {
                    peers.add(rig.dial());
                }
                peers.forEach(peer -> peer.send(700));
                for (int i = 0; i < 100; i++) {
                    rig.turn(0);
                    assertThat(rig.driver.reservedBytes()).isLessThanOrEqualTo(2 * BUFFER);
                }
            }
            for (Peer peer : peers) {
                rig.runUntil(() -> peer.receive() == peer.sent);
            }
            assertThat(rig.ends)
                    .hasSize(300)
                    .allSatisfy(end -> assertThat(end.events).isEmpty());
            rig.settle();
        }
    }

    @ParameterizedTest
    @EnumSource
    void theEndOfAUnixStreamRightBehindItsDataIsSeen(Rings rings, @TempDir Path directory) throws IOException {
        try (Rig rig = new Rig(rings.transport(), UnixDomainSocketAddress.of(directory.resolve("s")))) {
            for (int size : new int[] {1, BUFFER - 1, BUFFER, BUFFER + 1, BUFFER + SegmentPool.LARGEST}) {
                Rig.Link link = rig.link();
                rig.settle();
                link.peer().send(size);
                link.peer().channel.shutdownOutput();
                rig.runUntil(() -> !link.end().events.isEmpty());
                rig.settle();
                assertThat(link.end().events).containsExactly("endOfInput");
                assertThat(link.end().received).isEqualTo(link.peer().sent);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aResetRightBehindTheDataIsSeen(Rings rings) throws IOException {
        try (Rig rig = new Rig(rings.transport())) {
            for (int size : new int[] {1, BUFFER, BUFFER + 1}) {
                Rig.Link link = rig.link();
                rig.settle();
                link.peer().send(size);
                link.peer().channel.setOption(StandardSocketOptions.SO_LINGER, 0);
                link.peer().close();
                rig.runUntil(() -> !link.end().events.isEmpty());
                assertThat(link.end().events).containsExactly("receiveFailed");
                assertThat(link.end().received).isEqualTo(size);
            }
        }
    }

    @Test
    void aResetIsSeenOnAKernelWhoseMultishotReceiveMissesIt() throws IOException {
        try (Rig rig = new Rig(TestRings.tiny())) {
            Rig.Link link = rig.link();
            UringDriver driver = (UringDriver) rig.driver;
            UringStream socket = (UringStream) link.end().socket;
            // Its requests go to a queue that no kernel reads. Only the poll is then started again, so the receive
            // stays as silent as on such a kernel.
            socket.start(queueThatNoKernelReads());
            socket.writableCompleted(-Errno.ECANCELED.value, 0);
            rig.settle();
            link.peer().channel.setOption(StandardSocketOptions.SO_LINGER, 0);
            link.peer().close();
            rig.runUntil(socket::readIsOutdated);

            driver.changed.removeFirst().updateRequests(queueThatNoKernelReads());
            socket.readCompleted(-Errno.ECANCELED.value, 0, null);
            rig.runUntil(() -> !link.end().events.isEmpty());
            assertThat(link.end().events).containsExactly("receiveFailed");
            socket.cancelMissed(Token.CANCEL_WRITABLE);
        }
    }

    private static SubmissionQueue queueThatNoKernelReads() {
        ByteBuffer params = ByteBuffer.allocate(Uapi.PARAMS_BYTES).putInt(Uapi.PARAMS_SQ_ENTRIES, 2);
        return new SubmissionQueue(params, ByteBuffer.allocate(64), ByteBuffer.allocate(128));
    }

    @Test
    void aKernelThatWillNotWaitIsPolledFirst() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            Rig.Link link = rig.link();
            ((UringStream) link.end().socket).readCompleted(-Errno.EAGAIN.value, 0, null);
            rig.settle();
            assertThat(rig.driver.reservedBytes()).as("buffers for a receive").isZero();
            link.peer().send(100);
            rig.runUntil(() -> link.end().received == 100);
            assertThat(link.end().events).isEmpty();
        }
    }

    @Test
    void aCancelThatMissesIsRepeated() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            Rig.Link link = rig.link();
            rig.settle();
            UringStream socket = (UringStream) link.end().socket;
            socket.close();
            ((UringDriver) rig.driver).changed.removeFirst().updateRequests(queueThatNoKernelReads());
            rig.settle();
            assertThat(link.end().events).isEmpty();

            // Before Linux 7.0 a poll stands beside the receive, and its cancel went unread too.
            socket.cancelMissed(Token.CANCEL_READ);
            socket.cancelMissed(Token.CANCEL_WRITABLE);
            rig.runUntil(link.peer()::seesTheEnd);
            assertThat(link.end().events).containsExactly("closed");
        }
    }
}
