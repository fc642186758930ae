package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.inBackground;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Side.echo;
import static io.gyre.contract.Side.lines;
import static io.gyre.contract.Side.side;
import static io.gyre.contract.Wanderer.nextLoop;
import static io.gyre.transport.TransportOptions.PASS_DESCRIPTORS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.contract.Probe.Life;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.transport.Descriptor;
import java.io.IOException;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.io.TempDir;

/**
 * Moves that meet something else, on real threads and sockets. The channel never rests, so each round meets it at
 * another step of a move.
 */
class MoveCollisionTest {
    private static final int ROUNDS = Integer.getInteger("gyre.test.moveRounds", 10);

    @OnEachTransport
    void aCloseFromAnotherThreadDeliversEveryAcceptedWrite(Rig rig) throws Exception {
        EventLoopGroup group = rig.newGroup(2);
        for (int round = 0; round < ROUNDS; round++) {
            Side<String> side = side(rig, group, true, lines(Channel::write));
            var wanderer = new Wanderer(side.channel());
            var accepted = new AtomicInteger();
            Future<?> writer = inBackground(() -> {
                while (side.channel().write(Integer.toString(accepted.get()))) {
                    if (accepted.incrementAndGet() % 100 == 0) {
                        // The close fails this, which the next write then finds out.
                        var _ = await(side.channel().whenWritable().recover(IOException.class, _ -> null));
                    }
                }
                return null;
            });
            wanderer.awaitMoves();
            LoopFuture<?> closed = side.channel().close();
            String received = new String(side.peer().readAll(), UTF_8);
            side.peer().close();
            writer.get();
            assertThat(received).isEqualTo(Samples.lines(0, accepted.get()));
            await(closed);
        }
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void anAbortFromAnotherThreadEndsEveryFutureAndFreesTheMemory(Rig rig) throws Exception {
        EventLoopGroup group = rig.newGroup(2);
        var cause = new IOException("called off");
        for (int round = 0; round < ROUNDS; round++) {
            Side<Buffer> side = side(rig, group, true, echo());
            LoopFuture<?> task = side.channel().schedule(() -> {}, Duration.ofDays(1));
            LoopFuture<?> sent = side.channel().writeAndFlush(new Buffer().write(Samples.array(1024 * KIB)));
            new Wanderer(side.channel()).awaitMoves();
            LoopFuture<?> moved = side.channel().moveTo(nextLoop(side.channel()));
            side.channel().abort(cause);
            assertThatThrownBy(() -> await(side.channel().closeFuture())).isSameAs(cause);
            assertThatThrownBy(side.peer()::readAll).isInstanceOf(SocketException.class);
            until("its futures are complete", () -> moved.isDone() && sent.isDone() && task.isCancelled());
        }
        for (EventLoop loop : group) {
            until(loop + " is empty", () -> loop.stats().channels() == 0 && Rig.pooledBytes(loop) == 0);
        }
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void whenOneLoopShutsDownTheChannelEitherClosesWithItOrGoesOn(Rig rig) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            EventLoopGroup group = rig.newGroup(2);
            var probe = new Probe<String, String>(rig.loop()).whenShutdown(channel -> channel.write("bye"));
            Side<String> side = side(rig, group, true, lines(probe));
            EventLoop ending = round % 2 == 0 ? side.channel().loop() : nextLoop(side.channel());
            new Wanderer(side.channel()).awaitMoves();
            Future<byte[]> received = inBackground(() -> {
                try (Peer peer = side.peer()) {
                    return peer.readAll();
                }
            });
            await(ending.shutdownGracefully());
            assertThat(side.channel().isOpen()).isEqualTo(side.channel().loop() != ending);
            group.close();
            probe.expect(Life.SHUTDOWN, Life.CLOSED);
            assertThat(received.get()).asString(UTF_8).isEqualTo("bye\n");
        }
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void aGroupThatEndsAtOnceLeavesNoChannelBetweenItsLoops(Rig rig) throws Exception {
        for (int round = 0; round < ROUNDS; round++) {
            EventLoopGroup group = rig.newGroup(2);
            Side<Buffer> side = side(rig, group, true, echo());
            side.channel().write(new Buffer().write(Samples.array(1024 * KIB)));
            new Wanderer(side.channel()).awaitMoves();
            LoopFuture<?> moved = side.channel().moveTo(nextLoop(side.channel()));
            var _ = group.shutdownNow();
            await(group.terminationFuture());
            assertThat(side.channel().closeFuture().isDone()).isTrue();
            assertThat(moved.isDone()).isTrue();
        }
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void aHalfOpenChannelHearsTheEndOfInputOnceAndCanStillReply(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenInputEnds(_ -> {});
        Side<String> side = side(rig, lines(probe));
        var wanderer = new Wanderer(side.channel());
        side.peer().send("question\n");
        side.peer().endOutput();
        probe.expect("question", Life.END);
        wanderer.awaitMoves();
        side.channel().write("answer");
        await(side.channel().shutdownOutput());
        side.peer().expect("answer\n");
        side.peer().expectEnd();
        probe.expect(Life.CLOSED);
    }

    @OnEachTransport
    void aPipeLosesNothingWhileItsEndsAreSentDifferentWays(Rig rig) throws Exception {
        EventLoopGroup group = rig.newGroup(3);
        byte[] bytes = Samples.array(512 * KIB);
        for (int round = 0; round < ROUNDS; round++) {
            Side<Buffer> a = side(rig, group, true, Channels.parked());
            Side<Buffer> b = side(rig, group, true, Channels.parked());
            LoopFuture<?> piped = Channels.pipe(a.channel(), b.channel());
            var _ = new Wanderer(a.channel());
            new Wanderer(b.channel()).awaitMoves();
            List<Future<byte[]>> received = new ArrayList<>();
            for (Peer peer : List.of(a.peer(), b.peer())) {
                received.add(inBackground(peer::readAll));
            }
            for (Peer peer : List.of(a.peer(), b.peer())) {
                peer.send(bytes);
                peer.endOutput();
            }
            for (Future<byte[]> each : received) {
                assertArrayEquals(bytes, each.get());
            }
            await(piped);
        }
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void descriptorsThatWaitToBeSentOrTakenMoveWithTheirChannel(Rig rig, @TempDir Path directory) throws Exception {
        assumeTrue(Features.isNative(rig));
        EventLoopGroup group = rig.newGroup(2);
        Descriptor gift = rig.own(await(rig.serve(echo()).descriptor()));
        var address =
                UnixDomainSocketAddress.of(directory.resolve(rig.transport().name()));
        var receiver = new Probe<String, String>(rig.loop()).whenMessage((channel, line) -> {
            if (line.equals("take one")) {
                try (Descriptor taken = channel.takeDescriptor()) {
                    channel.write(taken == null ? "none" : "taken");
                }
            }
        });
        await(rig.server()
                .group(group)
                .childMovable(true)
                .childOption(PASS_DESCRIPTORS, true)
                .childPipeline(lines(receiver))
                .bind(address));
        var sender = new Probe<String, String>(rig.loop()).whenOpen(channel -> channel.attachDescriptor(gift));
        Channel<String> sending = await(rig.client()
                .group(group)
                .movable(true)
                .option(PASS_DESCRIPTORS, true)
                .pipeline(lines(sender))
                .connect(address));

        new Wanderer(sending).awaitMoves();
        sending.write("here it is");
        receiver.expect("here it is");
        new Wanderer(receiver.channel()).awaitMoves();
        sending.write("take one");
        sending.write("take one");
        sender.expect("taken", "none");
    }
}
