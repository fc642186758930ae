package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.inBackground;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Samples.MIB;
import static io.gyre.contract.Side.echo;
import static io.gyre.contract.Side.lines;
import static io.gyre.contract.Side.side;
import static io.gyre.contract.Wanderer.nextLoop;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.gyre.buffer.Buffer;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.ChannelGroup.SlowPolicy;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.Initializer;
import io.gyre.channel.StageContext;
import io.gyre.channel.Timeout;
import io.gyre.contract.Probe.Life;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.io.TempDir;

/** Channels that move between loops. */
class MoveTest {
    private static Future<?> sendAndEnd(Peer peer, byte[] bytes) {
        return inBackground(() -> {
            peer.send(bytes);
            peer.endOutput();
            return null;
        });
    }

    /** Reads a stream in parts, with moves between them. */
    private static void expectWhileMoving(Peer peer, byte[] expected, Wanderer wanderer) throws IOException {
        var all = new Buffer();
        for (int parts = 0; parts < 4; parts++) {
            wanderer.awaitMoves();
            all.write(peer.read(16 * KIB));
        }
        all.write(peer.read(expected.length - all.size()));
        assertArrayEquals(expected, all.readBytes().toByteArray());
    }

    @OnEachTransport
    void aHandlerIsToldOnItsNewLoopAndTheStatisticsFollow(Rig rig) throws Exception {
        var trace = new Trace(rig.loop());
        Side<String> side = side(rig, lines(new Handler<>() {
            @Override
            public void onMessage(Channel<String> channel, String line) {
                trace.add(List.of(line, EventLoop.current()));
            }

            @Override
            public void onMove(Channel<String> channel, EventLoop from) {
                trace.add(List.of(from, EventLoop.current()));
            }
        }));
        EventLoop from = side.channel().loop();
        side.peer().send("whole\nha");
        trace.expect(List.of("whole", from));
        EventLoop to = side.move();
        side.peer().send("lf\n");
        trace.expect(List.of(from, to), List.of("half", to));

        until(
                "the move is counted",
                () -> from.stats().movesOut() == 1 && to.stats().movesIn() == 1);
        assertThat(List.of(from.stats().channels(), to.stats().channels())).containsExactly(0, 1);
        assertThat(Rig.pooledBytes(from)).isZero();
    }

    @OnEachTransport
    void anEchoLosesNothingWhileItMovesWithoutRest(Rig rig) throws Exception {
        Side<Buffer> side = side(rig, echo());
        byte[] bytes = Samples.array(16 * MIB);
        Future<?> sent = sendAndEnd(side.peer(), bytes);
        expectWhileMoving(side.peer(), bytes, new Wanderer(side.channel()));
        side.peer().expectEnd();
        sent.get();
        await(side.channel().closeFuture());
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void queuedWritesAndFilesKeepTheirOrderAndTheirFutures(Rig rig, @TempDir Path directory) throws Exception {
        Side<Buffer> side = side(rig, echo());
        byte[] bytes = Samples.array(8 * MIB);
        Path file = Files.write(directory.resolve("file"), bytes);
        side.channel().write(new Buffer().write(bytes, 0, 10));
        LoopFuture<?> sent = side.channel().sendFile(file, 10, 6 * MIB);
        int rest = 6 * MIB + 10;
        LoopFuture<Boolean> flushedOnItsLoop = side.channel()
                .writeAndFlush(new Buffer().write(bytes, rest, bytes.length - rest))
                .map(_ -> side.channel().loop().inEventLoop());
        LoopFuture<?> ended = side.channel().shutdownOutput();

        expectWhileMoving(side.peer(), bytes, new Wanderer(side.channel()));
        side.peer().expectEnd();
        await(sent);
        await(ended);
        assertThat(await(flushedOnItsLoop)).isTrue();
    }

    @OnEachTransport
    void writesAndBroadcastsFromAnotherThreadStayInOrder(Rig rig) throws Exception {
        Side<String> side = side(rig, lines(Channel::write));
        var group = new ChannelGroup<String>(SlowPolicy.close());
        group.add(side.channel());
        var wanderer = new Wanderer(side.channel());
        for (int round = 0; round < 20; round++) {
            for (int i = 0; i < 200; i++) {
                if (round % 2 == 0) {
                    side.channel().write(Integer.toString(i));
                } else {
                    var _ = group.broadcast(Integer.toString(i));
                }
            }
            side.peer().expect(Samples.lines(0, 200));
            wanderer.awaitMoves();
        }
        assertThat(group.contains(side.channel())).isTrue();
        side.peer().close();
        until("it has left the group", () -> group.size() == 0);
    }

    @OnEachTransport
    void aPauseHoldsWithItsWaitingInput(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenMessage((channel, _) -> channel.pause());
        Side<String> side = side(rig, lines(probe));
        side.peer().send("one\ntwo\n");
        side.peer().endOutput();
        probe.expect("one");
        side.move();
        side.move();
        probe.trace().expectNothing();
        side.channel().resume();
        probe.expect("two");
        side.move();
        side.channel().resume();
        probe.expect(Life.END, Life.CLOSED);
    }

    @OnEachTransport
    void timersAndTimeoutsFireThoughTheChannelNeverRests(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        Side<String> side = side(rig, lines(probe));
        new Wanderer(side.channel()).awaitMoves();
        await(side.channel()
                .schedule(() -> probe.trace().add(side.channel().loop().inEventLoop()), Duration.ofMillis(20)));
        side.channel().setTimeout(Timeout.READ, Duration.ofMillis(20));
        probe.expect(true, Timeout.READ);
        probe.expectFailure(SocketTimeoutException.class);
    }

    @OnEachTransport
    void aStageMayAskAboutTheSocketAtEveryStepOfAMove(Rig rig) throws Exception {
        List<Long> acknowledged = new CopyOnWriteArrayList<>();
        ByteFilter asking = new ByteFilter() {
            @Override
            public boolean canMove(StageContext<Buffer, Buffer> context) throws IOException {
                assertThat(context.channel().getOption(SO_SNDBUF)).isPositive();
                return acknowledged.add(context.acknowledgedBytes());
            }

            @Override
            public void onMove(StageContext<Buffer, Buffer> context, EventLoop from) throws IOException {
                canMove(context);
            }
        };
        Side<Buffer> side = side(rig, pipeline -> echo().build(pipeline.add(asking)));
        byte[] bytes = Samples.array(4 * MIB);
        side.channel().write(new Buffer().write(bytes));
        expectWhileMoving(side.peer(), bytes, new Wanderer(side.channel()));
        assertThat(List.copyOf(acknowledged)).isSorted();
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void aResetIsSeenWhileItMoves(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        Side<String> side = side(rig, lines(probe));
        new Wanderer(side.channel()).awaitMoves();
        side.peer().reset();
        probe.expectFailure(SocketException.class);
        assertThatThrownBy(side::move).isInstanceOf(IOException.class);
    }

    @OnEachTransport
    void aHandlerMayEndTheConnectionAsItArrives(Rig rig) throws Exception {
        List<Probe.Step<String>> endings = List.of(Channel::close, Channel::shutdownOutput, Channel::abort);
        for (Probe.Step<String> ending : endings) {
            Side<String> side = side(rig, lines(new Handler<>() {
                @Override
                public void onMessage(Channel<String> channel, String line) {}

                @Override
                public void onMove(Channel<String> channel, EventLoop from) throws Exception {
                    channel.write("last");
                    ending.run(channel);
                }
            }));
            side.move();
            if (ending == endings.getLast()) {
                assertThatThrownBy(side.peer()::readAll).isInstanceOf(SocketException.class);
                assertThatThrownBy(() -> await(side.channel().closeFuture())).isInstanceOf(IOException.class);
            } else {
                side.peer().expect("last\n");
                side.peer().expectEnd();
            }
        }
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void aGroupShutsDownCleanlyUnderChannelsThatMove(Rig rig) throws Exception {
        EventLoopGroup group = rig.newGroup(2);
        var probe = new Probe<String, String>(rig.loop()).whenShutdown(channel -> channel.write("bye"));
        Side<String> side = side(rig, group, true, lines(probe));
        new Wanderer(side.channel()).awaitMoves();
        LoopFuture<?> ended = group.shutdownGracefully();
        side.peer().expect("bye\n");
        side.peer().expectEnd();
        side.peer().close();
        probe.expect(Life.SHUTDOWN, Life.CLOSED);
        await(ended);
    }

    @OnEachTransport
    void theEndsOfAPipeMoveTogether(Rig rig) throws Exception {
        EventLoopGroup group = rig.newGroup(2);
        Side<Buffer> a = side(rig, group, true, Channels.parked());
        Side<Buffer> b = side(rig, group, true, Channels.parked());
        LoopFuture<?> piped = Channels.pipe(a.channel(), b.channel());
        a.peer().send("there");
        b.peer().expect("there");
        for (Side<Buffer> leader : List.of(a, b, a)) {
            EventLoop destination = nextLoop(leader.channel());
            await(leader.channel().moveTo(destination));
            until(
                    "both ends are there",
                    () -> a.channel().loop() == destination && b.channel().loop() == destination);
        }

        byte[] bytes = Samples.array(8 * MIB);
        Future<?> sent = sendAndEnd(b.peer(), bytes);
        expectWhileMoving(a.peer(), bytes, new Wanderer(a.channel()));
        a.peer().expectEnd();
        a.peer().close();
        sent.get();
        await(piped);
    }

    @OnEachTransport
    void theEndsOfAPipeBetweenTwoGroupsEachStayInTheirOwn(Rig rig) throws Exception {
        Side<Buffer> a = side(rig, Channels.parked());
        Side<Buffer> b = side(rig, Channels.parked());
        List<EventLoopGroup> groups =
                List.of(a.channel().loop().parent(), b.channel().loop().parent());
        var _ = Channels.pipe(a.channel(), b.channel());
        a.peer().send("there");
        b.peer().expect("there");
        for (Side<Buffer> leader : List.of(a, b, a)) {
            leader.move();
            // A move to the loop that it is on waits behind any that the other end has asked for.
            for (Side<Buffer> end : List.of(a, b)) {
                await(end.channel().moveTo(end.channel().loop()));
            }
            b.peer().send("back");
            a.peer().expect("back");
            assertThat(List.of(a.channel().loop().parent(), b.channel().loop().parent()))
                    .isEqualTo(groups);
        }
    }

    @OnEachTransport
    void anOffloadedHandlerMovesOnlyBetweenItsCallbacks(Rig rig) throws Exception {
        var proceed = new CountDownLatch(1);
        Side<String> side = side(rig, lines(Channels.offload((channel, line) -> {
            channel.write(line);
            proceed.await();
        })));
        side.peer().expectEcho("one\n");
        side.expectRefusal("declined");
        proceed.countDown();
        new Wanderer(side.channel()).awaitMoves();
        side.peer().expectEcho(Samples.lines(0, 100));
    }

    @OnEachTransport
    void aChannelStaysForTheListenersOfItsBlockingCall(Rig rig) throws Exception {
        var answer = new CompletableFuture<String>();
        Side<String> side = side(rig, lines((channel, line) -> {
            channel.loop()
                    .blocking(answer::get)
                    .addListener(done ->
                            channel.write(done.resultNow() + channel.loop().inEventLoop()));
            channel.write(line);
        }));
        side.peer().expectEcho("asked\n");
        side.expectRefusal("stays until a blocking call");
        var wanderer = new Wanderer(side.channel());
        answer.complete("on its loop: ");
        side.peer().expect("on its loop: true\n");
        wanderer.awaitMoves();
    }

    @OnEachTransport
    void aChannelStaysForABlockingCallThatItsArrivalStarted(Rig rig) throws Exception {
        var answer = new CompletableFuture<String>();
        Side<String> side = side(rig, lines(new Handler<>() {
            @Override
            public void onMessage(Channel<String> channel, String line) {}

            @Override
            public void onMove(Channel<String> channel, EventLoop from) {
                channel.loop().blocking(answer::get).addListener(done -> channel.write(done.resultNow()));
            }
        }));
        try {
            side.move();
            side.expectRefusal("stays until a blocking call");
        } finally {
            answer.complete("answered");
        }
        side.peer().expect("answered\n");
    }

    @OnEachTransport
    void nothingMovesThatHasNotAgreedTo(Rig rig) throws Exception {
        assertThatThrownBy(side(rig, rig.newGroup(2), false, echo())::move).hasMessageContaining("childMovable(true)");
        Side<Buffer> movable = side(rig, echo());
        assertThatThrownBy(() -> movable.channel().moveTo(rig.loop())).isInstanceOf(IllegalArgumentException.class);

        Side<Buffer> handler = side(rig, pipeline -> pipeline.handle(Channel::write));
        handler.expectRefusal("declined in canMove");
        handler.peer().expectEcho("still here");
        side(rig, pipeline -> echo().build(pipeline.add(new FlipBits()))).expectRefusal("FlipBits declined in canMove");

        Side<Buffer> fixed = side(rig, movable.channel().loop().parent(), false, Channels.parked());
        var _ = Channels.pipe(movable.channel(), fixed.channel());
        movable.peer().send("piped");
        fixed.peer().expect("piped");
        movable.expectRefusal("declined");
    }

    @OnEachTransport
    void aLoopThatHasShutDownTakesNoChannel(Rig rig) throws Exception {
        Side<Buffer> side = side(rig, echo());
        await(nextLoop(side.channel()).shutdownGracefully());
        side.expectRefusal("shutting down");
        side.peer().expectEcho("still here");
    }

    @OnEachTransport
    void aGroupThatRebalancesPartsTwoBusyConnections(Rig rig) throws Exception {
        EventLoopGroup group = rig.newGroup(
                builder -> builder.threads(2).chooser(List::getFirst).rebalance(true));
        Initializer<Buffer, Buffer, String> slow = lines((channel, line) -> {
            // To the balancer a loop that is held is as busy as one that computes, and this leaves the processor free.
            LockSupport.parkNanos(5_000_000);
            channel.write(line);
        });
        Side<String> first = side(rig, group, true, slow);
        Side<String> second = side(rig, group, true, slow);
        long start = System.nanoTime();
        while (first.channel().loop() == second.channel().loop()) {
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(Rig.PATIENCE);
            first.peer().send("one\n");
            second.peer().expectEcho("two\n");
            first.peer().expect("one\n");
        }
    }

    @OnEachTransport
    void flightRecorderShowsMovesAndRefusals(Rig rig, @TempDir Path directory) throws Exception {
        Side<Buffer> side = side(rig, echo());
        Path file = directory.resolve("moves.jfr");
        try (var recording = new Recording()) {
            recording.enable("io.gyre.Move");
            recording.start();
            side.move();
            side.channel().stayUntil(side.channel().newPromise());
            side.expectRefusal("stays");
            recording.dump(file);
        }
        assertThat(RecordingFile.readAllEvents(file))
                .allMatch(event ->
                        event.getString("channel").equals(side.channel().toString()))
                .allMatch(event -> !event.getString("from").equals(event.getString("to")))
                .map(event -> event.getString("reason") + ": " + event.getString("refusal"))
                .containsExactlyInAnyOrder(
                        "requested: null", "requested: it stays until a blocking call or another future completes");
    }
}
