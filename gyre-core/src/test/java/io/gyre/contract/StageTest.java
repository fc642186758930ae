package io.gyre.contract;

import static io.gyre.contract.Probe.Life.CLOSED;
import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Filter;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Full stages: holding writes, writing unprompted and putting off a close. */
class StageTest {
    /** Holds every write until the peer says "go", as a handshake does. */
    private static final class Gate implements Filter<String, String> {
        private final List<String> held = new ArrayList<>();
        private boolean open;

        @Override
        public void onOpen(StageContext<String, String> context) {
            context.write("ready?");
            context.demandInput(true);
        }

        @Override
        public void onWrite(StageContext<String, String> context, String line) {
            if (open) {
                context.write(line);
            } else {
                held.add(line);
                context.hold(line.length());
            }
        }

        @Override
        public void onMessage(StageContext<String, String> context, String line) throws IOException {
            if (open) {
                context.deliver(line);
                return;
            }
            if (!line.equals("go")) {
                throw new IOException("refused");
            }
            open = true;
            context.demandInput(false);
            for (String each : held) {
                context.write(each);
                context.release(each.length());
            }
        }
    }

    /** Puts off a close until the peer says "bye". */
    private static final class Farewell implements Filter<String, String> {
        @Override
        public void onCloseRequest(StageContext<String, String> context) {
            context.write("bye?");
            context.demandInput(true);
        }

        @Override
        public void onMessage(StageContext<String, String> context, String line) {
            if (line.equals("bye")) {
                context.demandInput(false);
                context.close();
            } else {
                context.deliver(line);
            }
        }
    }

    /** Gathers what is written until the connection is about to send. */
    private static final class Batching implements Filter<String, String> {
        private final List<String> batch = new ArrayList<>();

        @Override
        public void onWrite(StageContext<String, String> context, String line) {
            batch.add(line);
        }

        @Override
        public void onFlush(StageContext<String, String> context) {
            context.write(String.join("+", batch));
            batch.clear();
        }
    }

    private record Ends(Peer peer, Probe<String, String> probe, Channel<String> channel) {}

    private static Ends open(Rig rig, Limits limits, Filter<String, String> stage) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        Peer peer = rig.connect(rig.bind(rig.server()
                .childLimits(limits)
                .childPipeline(p -> p.add(Codecs.lines()).add(stage).handle(probe))));
        return new Ends(peer, probe, probe.channel());
    }

    private static Ends open(Rig rig, Filter<String, String> stage) throws Exception {
        return open(rig, Limits.DEFAULT.withCloseTimeout(Duration.ofHours(1)), stage);
    }

    @OnEachTransport
    void flushAndCloseWaitBehindHeldWritesEvenOnAPausedChannel(Rig rig) throws Exception {
        Ends ends = open(rig, new Gate());
        ends.channel.pause();
        LoopFuture<Void> flushed = ends.channel.writeAndFlush("early");
        LoopFuture<Void> closed = ends.channel.close();
        ends.peer.expect("ready?\n");
        until("the held bytes count", () -> ends.channel.queuedBytes() == 5);
        assertThat(flushed.isDone()).isFalse();

        ends.peer.send("go\nunwanted\n");
        ends.peer.expect("early\n");
        ends.peer.expectEnd();
        ends.peer.close();
        await(flushed);
        await(closed);
        ends.probe.expect(CLOSED);
    }

    @OnEachTransport
    void heldWritesFailWithTheStagesCause(Rig rig) throws Exception {
        Ends ends = open(rig, new Gate());
        LoopFuture<Void> flushed = ends.channel.writeAndFlush("early");
        ends.peer.expect("ready?\n");
        ends.peer.send("no\n");
        ends.peer.expectEnd();
        ends.peer.close();
        IOException cause = ends.probe.expectError(IOException.class);
        assertThatThrownBy(() -> await(flushed)).isSameAs(cause);
    }

    @OnEachTransport
    void heldWritesCountTowardsTheWaterMarksAndTheLimit(Rig rig) throws Exception {
        Ends ends = open(rig, Limits.DEFAULT.withWaterMarks(5, 10).withMaxQueuedBytes(100), new Gate());
        assertThat(await(rig.loop().submit(() -> ends.channel.write("x".repeat(11)) && !ends.channel.isWritable())))
                .isTrue();
        ends.channel.write("x".repeat(90));
        assertThat(ends.probe.expectFailure(LimitExceededException.class).limit())
                .isEqualTo("maxQueuedBytes");
    }

    @OnEachTransport
    void aStageCanPutOffACloseAndTheHandlerHearsNothingMeanwhile(Rig rig) throws Exception {
        Ends ends = open(rig, new Farewell());
        LoopFuture<Void> closed = ends.channel.close();
        ends.peer.expect("bye?\n");
        assertThat(closed.isDone()).isFalse();
        ends.peer.send("wait\nbye\n");
        ends.peer.expectEnd();
        ends.peer.close();
        ends.probe.expect(CLOSED);
    }

    @OnEachTransport
    void aCloseIsPutOffNoLongerThanTheCloseTimeout(Rig rig) throws Exception {
        Ends ends = open(rig, Limits.DEFAULT.withCloseTimeout(Duration.ofMillis(10)), new Farewell());
        var _ = ends.channel.close();
        ends.probe.expectFailure(SocketTimeoutException.class);
    }

    @OnEachTransport
    void afterBadInputAWaitingStageGetsNoMoreAndDoesNotHoldUpTheClose(Rig rig) throws Exception {
        Ends ends =
                open(rig, Limits.DEFAULT.withMaxFrameBytes(8).withCloseTimeout(Duration.ofHours(1)), new Farewell());
        ends.peer.send("far too long a line");
        ends.peer.expect("bye?\n");
        ends.peer.expectEnd();
        ends.peer.close();
        ends.probe.expectError(LimitExceededException.class);
    }

    @OnEachTransport
    void aPeerCannotPileUpInputWhileAStagePutsOffTheClose(Rig rig) throws Exception {
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        var waiting = new ByteFilter() {
            @Override
            public void onCloseRequest(StageContext<Buffer, Buffer> context) {
                context.demandInput(true);
                context.write(new Buffer().writeByte('?'));
            }

            @Override
            public void onEndOfInput(StageContext<Buffer, Buffer> context) {
                context.close();
            }
        };
        Peer peer = rig.connect(rig.serve(p -> p.add(waiting).handle(probe)));
        var _ = probe.channel().close();
        peer.expect("?");
        peer.send(new byte[8 * MIB]);
        until("it is all read", () -> rig.loop().stats().bytesReceived() == 8 * MIB);
        assertThat(Rig.pooledBytes(rig.loop())).isZero();
        peer.close();
        probe.expect(CLOSED);
    }

    @OnEachTransport
    void aStageMayAnswerAWriteItself(Rig rig) throws Exception {
        Ends ends = open(rig, new Filter<>() {
            @Override
            public void onWrite(StageContext<String, String> context, String request) {
                context.deliver("cached " + request);
            }
        });
        await(rig.loop().submit(() -> ends.channel.write("a")));
        ends.probe.expect("cached a");
    }

    @OnEachTransport
    void aStageGathersABatchAndWritesItBeforeItIsReplaced(Rig rig) throws Exception {
        Ends ends = open(rig, new Batching());
        await(rig.loop().submit(() -> ends.channel.write("a") && ends.channel.write("b")));
        ends.peer.expect("a+b\n");
        await(rig.loop().submit(() -> {
            ends.channel.write("c");
            return ends.channel
                    .upgrade(p -> p.add(Codecs.lines()).handle((_, _) -> {}))
                    .write("d");
        }));
        ends.peer.expect("c\nd\n");
    }

    @OnEachTransport
    void writesBeforeAnUpgradeFromAStagesCallbackStillPassTheOldStages(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        List<Channel<String>> old = new ArrayList<>();
        var upgrading = new Filter<String, String>() {
            @Override
            public void onMessage(StageContext<String, String> context, String line) {
                old.getFirst().write("old");
                context.channel()
                        .upgrade(p -> p.add(Codecs.lines()).handle(probe))
                        .write("new");
            }
        };
        Peer peer = rig.connect(rig.serve(p -> {
            old.add(p.add(Codecs.lines()).add(upgrading).add(new Batching()).handle((_, _) -> {}));
            return old.getFirst();
        }));
        peer.send("switch\nnext\n");
        peer.expect("old\nnew\n");
        probe.expect("next");
    }

    @OnEachTransport
    void writesAreRefusedOnceAStageHasEndedTheOutput(Rig rig) throws Exception {
        Ends ends = open(rig, new Filter<>() {
            @Override
            public void onMessage(StageContext<String, String> context, String line) {
                context.shutdownOutput();
            }
        });
        ends.peer.send("stop\n");
        ends.peer.expectEnd();
        assertThat(ends.channel.write("lost")).isFalse();
    }

    @OnEachTransport
    void removingAStageThatHoldsWritesClosesTheChannelRatherThanLeaveAGap(Rig rig) throws Exception {
        var gate = new Gate();
        Ends ends = open(rig, gate);
        assertThat(await(rig.loop().submit(() -> {
                    ends.channel.write("held");
                    ends.channel.remove(gate);
                    return ends.channel.write("after");
                })))
                .isFalse();
        ends.peer.expect("ready?\n");
        ends.peer.expectEnd();
        ends.peer.close();
        assertThat(ends.probe.expectFailure(IllegalStateException.class)).hasMessageContaining("held writes");
    }

    @OnEachTransport
    void aByteFilterJoinsALiveChannelAndStaysThroughAnUpgrade(Rig rig) throws Exception {
        Peer peer = rig.connect(rig.serve(p -> p.add(Codecs.lines()).handle((channel, line) -> {
            channel.write(line);
            if (line.equals("flip")) {
                channel.bytePosition().insert(new FlipBits());
            } else {
                channel.upgrade(rest -> rest.handle((raw, bytes) -> raw.write(bytes.writeByte('.'))));
            }
        })));
        peer.send(new Buffer()
                .write(Bytes.of("flip\n"))
                .write(FlipBits.flip("raw\n!".getBytes(UTF_8)))
                .readBytes()
                .toByteArray());
        peer.expect("flip\n");
        assertThat(FlipBits.flip(peer.read(6))).asString().isEqualTo("raw\n!.");
    }

    @OnEachTransport
    void editsAreRefusedOffTheLoopAndForAFilterThatIsNotThere(Rig rig) throws Exception {
        var batching = new Batching();
        Ends ends = open(rig, batching);
        assertThatThrownBy(() -> ends.channel.remove(batching)).hasMessageContaining("on the channel's loop");
        assertThatThrownBy(() -> await(rig.loop().submit(() -> ends.channel.remove(new Gate()))))
                .isInstanceOf(IllegalArgumentException.class);
    }

    @OnEachTransport
    void seesAWriteFromAnotherThreadBeforeTheInputThatThreadResumed(Rig rig) throws Exception {
        Trace seen = new Trace(rig.loop());
        Filter<String, String> witness = new Filter<>() {
            @Override
            public void onMessage(StageContext<String, String> context, String line) {
                seen.add("in " + line);
                context.deliver(line);
            }

            @Override
            public void onWrite(StageContext<String, String> context, String line) {
                seen.add("out " + line);
                context.write(line);
            }
        };
        var server =
                rig.serve(pipeline -> pipeline.add(Codecs.lines()).add(witness).handle((channel, line) -> {
                    channel.pause();
                    // Done before the loop goes on, so the resume is seen ahead of the task that fetches the write.
                    Thread.ofPlatform()
                            .start(() -> {
                                channel.write(line);
                                channel.resume();
                            })
                            .join();
                }));

        rig.connect(server).send("a\nb\n");

        seen.expect("in a", "out a", "in b", "out b");
    }

    @OnEachTransport
    void anEndOfOutputBehindALostWriteFails(Rig rig) throws Exception {
        Ends held = open(rig, new Gate());
        held.channel.write("early");
        LoopFuture<Void> ended = held.channel.shutdownOutput();
        held.peer.expect("ready?\n");
        held.peer.send("no\n");
        held.peer.expectEnd();
        assertThatThrownBy(() -> await(ended)).hasMessage("refused");

        Ends unencodable = open(rig, new Filter<>() {});
        unencodable.channel.write("two\nlines");
        assertThatThrownBy(() -> await(unencodable.channel.shutdownOutput())).hasMessageContaining("contains LF");
    }

    @OnEachTransport
    void aWriteThatAStagesEndOfOutputOvertookIsNotReportedAsSent(Rig rig) throws Exception {
        Ends ends = open(rig, new Filter<>() {
            @Override
            public void onWrite(StageContext<String, String> context, String line) {
                context.write(line);
                context.shutdownOutput();
            }
        });
        LoopFuture<Void> flushed;
        try (var _ = new HeldLoop(rig.loop())) {
            ends.channel.write("last");
            flushed = ends.channel.writeAndFlush("overtaken");
        }
        // A driver that gathers the turn's sends has not yet ended the output, and sends both.
        boolean arrived = new String(ends.peer.readAll(), UTF_8).equals("last\novertaken\n");
        until("the flush ends", flushed::isDone);
        assertThat(flushed.isSuccess()).isEqualTo(arrived);
    }
}
