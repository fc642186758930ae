package io.gyre.transport.uring;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UringSendTest {
    private static final int TOO_MUCH = 8 << 20;

    private static Rig.Link stalled(Rig rig) throws IOException {
        Rig.Link link = rig.link();
        link.end().socket.setOption(StandardSocketOptions.SO_SNDBUF, 64 * 1024);
        link.end().write(TOO_MUCH, SegmentPool.LARGEST);
        rig.settle();
        assertThat(link.end().isSending()).isTrue();
        return link;
    }

    @Test
    void aSmallSendWaitsForTheTurnAndALargeOneGoesAtOnce() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            Rig.Link small = rig.link();
            Rig.Link large = rig.link();
            small.end().write(100, 100);
            large.end().write(SegmentPool.LARGEST, SegmentPool.LARGEST);
            assertThat(small.peer().receive()).isZero();
            assertThat(large.end().sent).isPositive();

            rig.turn(0);
            assertThat(small.end().sent).isEqualTo(100);
        }
    }

    @Test
    void aGatherSendsAtOnceAndWaitsPastItsOwnSendsForEnoughReads() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            List<Rig.Link> links = List.of(rig.link(), rig.link());
            rig.settle();
            links.forEach(link -> link.end().write(100, 100));
            var peers = CompletableFuture.runAsync(() -> links.forEach(link -> answer(link.peer())));

            assertThat(rig.driver.gather(TimeUnit.SECONDS.toNanos(60), links.size()))
                    .isTrue();
            rig.driver.dispatch();

            assertThat(rig.ends).allMatch(end -> end.sent == 100 && end.received == 1);
            peers.join();
        }
    }

    private static void answer(Peer peer) {
        try {
            peer.channel.configureBlocking(true);
            peer.channel.socket().setSoTimeout(60_000);
            assertThat(peer.channel.socket().getInputStream().readNBytes(100)).hasSize(100);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        peer.send(1);
    }

    @Test
    void aGatherThatFindsTooFewReadsEndsWithItsTime() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            Rig.Link link = rig.link();
            rig.settle();
            link.end().write(100, 100);

            long start = System.nanoTime();
            assertThat(rig.driver.gather(2_000_000, 16)).isTrue();
            assertThat(System.nanoTime() - start).as("never early").isGreaterThanOrEqualTo(2_000_000);
            rig.driver.dispatch();

            assertThat(link.end().sent).isEqualTo(100);
        }
    }

    @Test
    void aSendThatMustNotWaitGoesAtOnce() throws IOException {
        try (Rig rig = new Rig(TestRings.standard())) {
            Rig.Link link = rig.link();
            Segment piece = rig.pool.take(100);
            piece.roomView().put(Numbered.range(0, 100));
            piece.tail += 100;
            assertThat(link.end().socket.sendNow(piece, 100)).isEqualTo(100);
            piece.release();
            rig.runUntil(() -> link.peer().receive() == 100);
        }
    }

    @Test
    void moreStalledSendsToHalfClosedPeersThanCompletionsFitDoNotSpin() throws IOException {
        try (Rig rig = new Rig(TestRings.tiny())) {
            List<Rig.Link> links = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                links.add(stalled(rig));
            }
            for (Rig.Link link : links) {
                link.peer().channel.shutdownOutput();
            }
            rig.runUntil(() -> rig.ends.stream().allMatch(end -> end.events.contains("endOfInput")));
            rig.settle();
            assertThat(rig.ends).allMatch(End::isSending);
        }
    }

    @ParameterizedTest
    @EnumSource
    void moreGatheredSendsThanTheQueueHoldsAllArrive(Rings rings) throws IOException {
        try (Rig rig = new Rig(rings.transport())) {
            List<Rig.Link> links = new ArrayList<>();
            for (int i = 0; i < 200; i++) {
                links.add(rig.link());
            }
            for (int i = 0; i < links.size(); i++) {
                // From 1 to 50 pieces, and of different lengths, so that a mixed-up header shows.
                links.get(i).end().write((1 + i % 50) * (i + 1L), i + 1);
            }
            for (int i = 0; i < links.size(); i++) {
                Rig.Link link = links.get(i);
                long expected = (1 + i % 50) * (i + 1L);
                rig.runUntil(
                        () -> link.peer().receive() >= expected && !link.end().isSending());
                assertThat(link.peer().received).isEqualTo(link.end().sent).isEqualTo(expected);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aSmallSendThatFindsNoRoomFinishesWhenThePeerReads(Rings rings) throws IOException {
        try (Rig rig = new Rig(rings.transport())) {
            Rig.Link link = rig.link();
            End end = link.end();
            end.socket.setOption(StandardSocketOptions.SO_SNDBUF, 64 * 1024);
            long written = 0;
            for (; !end.isSending(); written += 10_000) {
                end.write(10_000, 4096);
                rig.settle();
            }
            long total = written;
            rig.runUntil(() -> link.peer().receive() == total && !end.isSending());
            assertThat(end.sent).isEqualTo(total);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aStalledSendToAHalfClosedPeerDoesNotSpin(Rings rings) throws IOException {
        try (Rig rig = new Rig(rings.transport())) {
            Rig.Link link = stalled(rig);
            link.peer().channel.shutdownOutput();
            rig.runUntil(() -> link.end().events.contains("endOfInput"));
            rig.settle();
            assertThat(link.end().isSending()).isTrue();
            rig.runUntil(() -> link.peer().receive() == TOO_MUCH);
        }
    }

    @ParameterizedTest
    @EnumSource
    void closingWithAStalledSendCompletesAndThePeerSeesOnlyAPrefix(Rings rings) throws IOException {
        try (Rig rig = new Rig(rings.transport())) {
            Rig.Link link = stalled(rig);
            int fd = ((UringStream) link.end().socket).raw.fd();
            assertThat(fd).isNotNegative();
            link.end().socket.close();
            rig.runUntil(() -> link.end().events.contains("closed"));
            assertThat(((UringStream) link.end().socket).raw.fd()).isEqualTo(-1);

            rig.runUntil(link.peer()::seesTheEnd);
            assertThat(link.peer().received).isEqualTo(link.end().sent).isLessThan(TOO_MUCH);
            assertThat(link.end().events).containsExactly("closed");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aQueuedSendNeverReachesTheNextOwnerOfItsDescriptor(Rings rings) throws IOException {
        try (Rig rig = new Rig(rings.transport())) {
            for (int i = 0; i < 50; i++) {
                Rig.Link old = rig.link();
                old.end().write(100, 100);
                old.end().socket.close();
                Rig.Link next = rig.link();
                rig.runUntil(old.peer()::seesTheEnd);
                assertThat(old.end().events).containsExactly("closed");
                assertThat(next.peer().receive()).isZero();
                assertThat(next.end().received).isZero();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aResetFailsAStalledSend(Rings rings) throws IOException {
        try (Rig rig = new Rig(rings.transport())) {
            Rig.Link link = stalled(rig);
            link.peer().close();
            rig.runUntil(() -> link.end().events.contains("sendFailed"));
            rig.settle();
            assertThat(link.end().events).containsOnlyOnce("sendFailed");
        }
    }

    @ParameterizedTest
    @EnumSource
    void trafficSurvivesMovingBetweenRings(Rings rings) throws IOException {
        try (Rig first = new Rig(rings.transport());
                Rig second = new Rig(rings.transport())) {
            Rig.Link link = first.link();
            End end = link.end();
            for (int move = 0; move < 200; move++) {
                Rig from = move % 2 == 0 ? first : second;
                link.peer().send(1 + move * 37);
                if (move % 3 != 0) {
                    from.turn(0);
                }
                end.write(500, 200);
                end.detach();
                from.runUntil(() -> end.events.contains("detached"));
                end.events.clear();
                end.socket.attach((from == first ? second : first).driver, end);
                end.socket.setReading(true);
            }
            end.write(0, 200);
            first.runUntil(() -> link.peer().receive() == 200 * 500 && end.received == link.peer().sent);
            assertThat(end.events).isEmpty();
        }
    }
}
