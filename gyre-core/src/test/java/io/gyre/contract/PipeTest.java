package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.inBackground;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Samples.MIB;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.Initializer;
import io.gyre.channel.Limits;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

class PipeTest {
    /** With two marks, a paused pipe's queue may come to rest anywhere between them, and never be seen above both. */
    private static final Limits ONE_MARK = Limits.DEFAULT.withWaterMarks(256 * KIB, 256 * KIB);

    /** A channel and the peer at its far end. */
    private record Side(Channel<?> channel, Peer peer) {}

    private interface Case {
        void run(Side a, Side b) throws Exception;
    }

    private static <W> Side side(Rig rig, EventLoopGroup group, Initializer<Buffer, Buffer, W> initializer)
            throws Exception {
        var accepted = new CompletableFuture<Channel<?>>();
        Peer peer = rig.connectNarrow(rig.bind(rig.server()
                .group(group)
                .childOption(SO_SNDBUF, 64 * KIB)
                .childOption(SO_RCVBUF, 64 * KIB)
                .childPipeline(pipeline -> {
                    Channel<W> channel = initializer.build(pipeline);
                    accepted.complete(channel);
                    return channel;
                })));
        return new Side(accepted.get(), peer);
    }

    private static void onOneLoopAndTwo(Rig rig, Case test) throws Exception {
        for (EventLoopGroup second : List.of(rig.group(), rig.newGroup(1))) {
            test.run(side(rig, rig.group(), Channels.parked()), side(rig, second, Channels.parked()));
        }
        assertThat(rig.logged()).isEmpty();
    }

    private static Future<?> sendAndEnd(Peer peer, byte[] bytes) {
        return inBackground(() -> {
            peer.send(bytes);
            peer.endOutput();
            return null;
        });
    }

    @OnEachTransport
    void bytesFlowBothWaysAtOnce(Rig rig) throws Exception {
        onOneLoopAndTwo(rig, (a, b) -> {
            byte[] there = Samples.array(MIB);
            byte[] back = Samples.array(MIB + 1);
            List<Future<?>> sending = List.of(sendAndEnd(a.peer, there), sendAndEnd(b.peer, back));
            LoopFuture<?> piped = Channels.pipe(a.channel, b.channel);
            Future<byte[]> atA = inBackground(a.peer::readAll);
            assertArrayEquals(there, b.peer.readAll());
            assertArrayEquals(back, atA.get());
            for (Future<?> each : sending) {
                each.get();
            }
            await(piped);
        });
    }

    @OnEachTransport
    void anEndOfInputIsPassedOnAndTheOtherWayStaysOpen(Rig rig) throws Exception {
        onOneLoopAndTwo(rig, (a, b) -> {
            a.peer.send("question");
            a.peer.endOutput();
            LoopFuture<?> piped = Channels.pipe(a.channel, b.channel);
            b.peer.expect("question");
            b.peer.expectEnd();
            b.peer.send("answer");
            a.peer.expect("answer");
            assertThat(piped.isDone()).isFalse();
            b.peer.endOutput();
            a.peer.expectEnd();
            await(piped);
        });
    }

    @OnEachTransport
    void inputBehindAHandshakeIsForwardedAndRepliesKeepTheirPlace(Rig rig) throws Exception {
        for (EventLoopGroup second : List.of(rig.group(), rig.newGroup(1))) {
            Side b = side(rig, second, Channels.parked());
            Side a = side(
                    rig,
                    rig.group(),
                    pipeline -> pipeline.add(Codecs.lines()).handle((channel, line) -> {
                        channel.write("joined " + line);
                        var _ = Channels.pipe(channel, b.channel);
                    }));
            b.peer.send("banner");
            a.peer.send("b\nfirst\r\nsecond, unfinished");
            b.peer.expect("first\r\nsecond, unfinished");
            a.peer.expect("joined b\nbanner");
        }
    }

    @OnEachTransport
    void anOffloadedHandlerCanPipeWhatItLeftUnread(Rig rig) throws Exception {
        Side b = side(rig, rig.group(), Channels.parked());
        Side a = side(
                rig,
                rig.group(),
                pipeline -> pipeline.handle(Channels.<Buffer, Buffer>offload((channel, in) -> {
                    in.skip(1);
                    var _ = Channels.pipe(channel, b.channel);
                })));
        a.peer.send("!payload");
        b.peer.expect("payload");
    }

    @OnEachTransport
    void aReaderThatStallsStopsTheSenderAndLosesNothing(Rig rig) throws Exception {
        onOneLoopAndTwo(rig, (a, b) -> {
            // Far less than is sent, so a pipe that went on reading would be closed.
            b.channel.setLimits(ONE_MARK.withMaxQueuedBytes(2 * MIB));
            var _ = Channels.pipe(a.channel, b.channel);
            byte[] bytes = Samples.array(6 * MIB);
            Future<?> sending = sendAndEnd(a.peer, bytes);
            until("the queue is full", () -> b.channel.queuedBytes() > 256 * KIB);
            for (int i = 0; i < 20; i++) {
                b.peer.send("x");
                a.peer.expect("x");
            }
            assertThat(sending).isNotDone();
            assertArrayEquals(bytes, b.peer.readAll());
            sending.get();
        });
    }

    @OnEachTransport
    void aSlowReaderIsUnderNoCloseTimeoutOnceBothInputsHaveEnded(Rig rig) throws Exception {
        onOneLoopAndTwo(rig, (a, b) -> {
            b.channel.setLimits(Limits.DEFAULT.withWaterMarks(2 * MIB, 2 * MIB));
            LoopFuture<?> piped = Channels.pipe(a.channel, b.channel);
            b.peer.endOutput();
            byte[] bytes = Samples.array(MIB);
            sendAndEnd(a.peer, bytes).get();
            await(a.channel.closeFuture());
            await(a.channel.loop().submit(() -> {}));
            assertThat(b.channel.isOpen()).isTrue();
            assertArrayEquals(bytes, b.peer.readAll());
            await(piped);
        });
    }

    @OnEachTransport
    void aResetIsPassedOnAsAReset(Rig rig) throws Exception {
        onOneLoopAndTwo(rig, (a, b) -> {
            LoopFuture<?> piped = Channels.pipe(a.channel, b.channel);
            a.peer.send("part");
            b.peer.expect("part");
            a.peer.reset();
            assertThatThrownBy(b.peer::readAll).isInstanceOf(SocketException.class);
            assertThatThrownBy(() -> await(piped)).hasMessageContaining("reset");
        });
    }

    @OnEachTransport
    void aTimeoutResetsAPeerThatHasOnlyAPart(Rig rig) throws Exception {
        for (Timeout timeout : List.of(Timeout.READ, Timeout.IDLE)) {
            onOneLoopAndTwo(rig, (a, b) -> {
                LoopFuture<?> piped = Channels.pipe(a.channel, b.channel);
                a.peer.send("part");
                b.peer.expect("part");
                b.channel.setTimeout(timeout, Duration.ofMillis(1));
                assertThatThrownBy(b.peer::readAll).isInstanceOf(SocketException.class);
                assertThatThrownBy(a.peer::readAll).isInstanceOf(SocketException.class);
                assertThatThrownBy(() -> await(piped)).isInstanceOf(SocketTimeoutException.class);
            });
        }
    }

    @OnEachTransport
    void aTimeoutDoesNotResetAPeerThatHasTheWhole(Rig rig) throws Exception {
        onOneLoopAndTwo(rig, (a, b) -> {
            LoopFuture<?> piped = Channels.pipe(a.channel, b.channel);
            a.peer.send("whole");
            a.peer.endOutput();
            b.peer.expect("whole");
            b.peer.expectEnd();
            b.channel.setTimeout(Timeout.READ, Duration.ofMillis(1));
            until("it has timed out", () -> !b.channel.isOpen());
            // This would throw after a reset.
            b.peer.send("late");
            b.peer.close();
            assertThatThrownBy(() -> await(piped)).isInstanceOf(SocketTimeoutException.class);
        });
    }

    @OnEachTransport
    void aShutdownWaitsForAPipeThatIsKeptOpen(Rig rig) throws Exception {
        EventLoopGroup group = rig.newGroup(1);
        Side a = side(rig, group, Channels.parked());
        Side b = side(rig, group, Channels.parked());
        Side bystander = side(rig, group, Channels.parked());
        LoopFuture<?> piped = Channels.pipe(a.channel, b.channel);
        a.channel.keepOpenUntil(piped);
        b.channel.keepOpenUntil(piped);
        a.peer.send("before");
        b.peer.expect("before");

        var terminated = group.shutdownGracefully();
        bystander.peer.expectEnd();
        bystander.peer.close();

        byte[] bytes = Samples.array(MIB);
        Future<?> sending = sendAndEnd(a.peer, bytes);
        assertArrayEquals(bytes, b.peer.readAll());
        sending.get();
        b.peer.endOutput();
        a.peer.expectEnd();
        terminated.get();
        assertThat(piped.isSuccess()).isTrue();
    }

    @OnEachTransport
    void aStreamThatEndedCleanlyStaysWholeAfterAFailure(Rig rig) throws Exception {
        var ended = new CompletableFuture<Boolean>();
        Side a = side(
                rig,
                rig.group(),
                pipeline -> pipeline.handle(new Handler<Buffer, Buffer>() {
                    @Override
                    public void onMessage(Channel<Buffer> channel, Buffer leftUnread) {}

                    @Override
                    public void onEndOfInput(Channel<Buffer> channel) {
                        ended.complete(true);
                    }
                }));
        Side b = side(rig, rig.group(), Channels.parked());
        b.channel.setLimits(Limits.DEFAULT.withWaterMarks(2 * MIB, 2 * MIB));
        byte[] bytes = Samples.array(MIB);
        sendAndEnd(a.peer, bytes).get();
        ended.get();
        LoopFuture<?> piped = Channels.pipe(a.channel, b.channel);
        until("it is being passed on", () -> b.channel.queuedBytes() > 0);
        await(rig.loop().submit(() -> {}));
        var failure = new IllegalStateException("gone");
        a.channel.abort(failure);
        assertArrayEquals(bytes, b.peer.readAll());
        b.peer.close();
        assertThatThrownBy(() -> await(piped)).isSameAs(failure);
    }

    @OnEachTransport
    void aReaderThatNeverReadsCannotKeepABrokenPipeOpen(Rig rig) throws Exception {
        onOneLoopAndTwo(rig, (a, b) -> {
            b.channel.setLimits(ONE_MARK.withCloseTimeout(Duration.ofMillis(20)));
            LoopFuture<?> piped = Channels.pipe(a.channel, b.channel);
            var _ = sendAndEnd(a.peer, Samples.array(4 * MIB));
            until("the queue is full", () -> b.channel.queuedBytes() > 256 * KIB);
            var failure = new IllegalStateException("gone");
            a.channel.abort(failure);
            assertThatThrownBy(() -> await(piped)).isSameAs(failure);
        });
    }

    @OnEachTransport
    void closingOneSideClosesTheOtherEvenBeforeTheyAreJoined(Rig rig) throws Exception {
        onOneLoopAndTwo(rig, (a, b) -> {
            assertThatThrownBy(() -> Channels.pipe(a.channel, a.channel)).isInstanceOf(IllegalArgumentException.class);
            var _ = a.channel.close();
            a.peer.close();
            LoopFuture<?> piped = Channels.pipe(a.channel, b.channel);
            b.peer.expectEnd();
            b.peer.close();
            await(piped);
        });
    }
}
