package io.gyre.contract;

import static io.gyre.contract.Probe.Life.CLOSED;
import static io.gyre.contract.Probe.Life.END;
import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.inBackground;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Samples.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.channel.Server;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.codec.LengthField;
import io.gyre.loop.CloseCause;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** What takes a real socket or real threads to show: resets, splits, races and stalls. */
class StreamTest {
    /** Sends bytes and waits until the loop has read them, so that the next ones are a read of their own. */
    private static void sendAlone(Rig rig, Peer peer, byte[] bytes) throws Exception {
        long expected = received(rig.loop()) + bytes.length;
        peer.send(bytes);
        until("they are read", () -> received(rig.loop()) == expected);
    }

    private static long received(EventLoop loop) {
        return loop.submit(() -> loop.stats().bytesReceived())
                .toCompletableFuture()
                .join();
    }

    @OnEachTransport
    void workThatRenewsItselfStarvesNeitherEchoesNorShutdown(Rig rig) throws Exception {
        var probe = new Probe<Buffer, Buffer>(rig.loop()).whenMessage(Channel::write);
        Peer peer = rig.connect(rig.serve(p -> p.handle(probe)));
        Channel<Buffer> channel = probe.channel();
        EventLoop loop = rig.loop();
        var runs = new AtomicLong();
        loop.execute(new Runnable() {
            @Override
            public void run() {
                runs.incrementAndGet();
                loop.execute(this);
            }
        });
        loop.execute(new Runnable() {
            @Override
            public void run() {
                var _ = loop.schedule(this, Duration.ZERO);
            }
        });
        loop.execute(new Runnable() {
            @Override
            public void run() {
                var _ = channel.schedule(this, Duration.ZERO);
            }
        });
        for (int i = 0; i < 20; i++) {
            peer.expectEcho("ping " + i);
        }
        assertThat(runs).hasPositiveValue();
        peer.close();
        await(rig.group().shutdownGracefully());
    }

    @OnEachTransport
    void aWriteFromAnotherThreadIsAheadOfTheLoopsNext(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        Peer peer = rig.connect(rig.serve(p -> p.add(Codecs.lines()).handle(probe)));
        Channel<String> channel = probe.channel();
        try (var held = new HeldLoop(rig.loop())) {
            channel.write("A");
            assertThat(channel.queuedBytes()).isPositive();
            held.releaseWith(() -> {
                channel.write("B");
                var _ = channel.close();
            });
        }
        peer.expect("A\nB\n");
        peer.expectEnd();
    }

    @OnEachTransport
    void everyWriteThatRacingThreadsWereToldWasTakenArrivesInItsThreadsOrder(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        Peer peer = rig.connect(rig.serve(p -> p.add(Codecs.lines()).handle(probe)));
        Channel<String> channel = probe.channel();
        var total = new AtomicInteger();
        List<Future<Integer>> writers = new ArrayList<>();
        for (String name : List.of("a", "b", "c")) {
            writers.add(inBackground(() -> {
                int taken = 0;
                while (channel.write(name + taken)) {
                    taken++;
                    if (total.incrementAndGet() == 30_000) {
                        var _ = channel.shutdownOutput();
                    }
                    if (!channel.isWritable()) {
                        channel.whenWritable()
                                .toCompletableFuture()
                                .handle((_, _) -> true)
                                .join();
                    }
                }
                return taken;
            }));
        }
        int[] next = new int[3];
        new String(peer.readAll(), UTF_8).lines().forEach(line -> {
            if (Integer.parseInt(line.substring(1)) != next[line.charAt(0) - 'a']++) {
                throw new AssertionError(line + " is out of order");
            }
        });
        assertThat(next)
                .containsExactly(
                        writers.get(0).get(),
                        writers.get(1).get(),
                        writers.get(2).get());
    }

    @OnEachTransport
    void aLateListenerDoesNotOvertakeOneThatWaitsForTheLoop(Rig rig) throws Exception {
        var heard = new Trace(rig.loop());
        Promise<String> promise = rig.loop().newPromise();
        promise.addListener(_ -> heard.add("early"));
        try (var held = new HeldLoop(rig.loop())) {
            promise.succeed("off the loop");
            inBackground(() -> promise.addListener(_ -> heard.add("late"))).get();
            held.releaseWith(() -> promise.addListener(_ -> heard.add("on the loop")));
        }
        heard.expect("early", "late", "on the loop");
        await(rig.loop().submit(heard::expectNothing));
    }

    @OnEachTransport
    void aHalfClosedChannelLetsItsLoopSleep(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenInputEnds(_ -> {});
        Peer peer = rig.connect(rig.serve(p -> p.add(Codecs.lines()).handle(probe)));
        peer.endOutput();
        probe.expect(END);
        probe.channel().pause();
        probe.channel().resume();

        Rig.expectIdle(rig.loop());
        probe.channel().write("reply");
        peer.expect("reply\n");
        probe.trace().expectNothing();
    }

    @OnEachTransport
    void inputThatWaitedIsDeliveredAfterAResetHasFailedAWrite(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenMessage((channel, _) -> channel.pause());
        Peer peer = rig.connect(rig.serve(p -> p.add(Codecs.lines()).handle(probe)));
        peer.send(Samples.lines(0, 1000));
        probe.expect("0");
        peer.close();

        Channel<String> channel = probe.channel();
        // The first write provokes the reset that fails a later one.
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 100_000; i++) {
                        await(channel.writeAndFlush("reply"));
                    }
                })
                .isInstanceOf(SocketException.class);
        for (int i = 1; i < 1000; i++) {
            channel.resume();
            probe.expect(Integer.toString(i));
        }
        channel.resume();
        Object last = probe.trace().next();
        // The end is clean if it was read before the write failed.
        assertThat(last == END ? probe.trace().next() : last).isInstanceOf(Probe.Failed.class);
    }

    @OnEachTransport
    void aResetIsNotACleanEndSoAPartialLineIsNotDelivered(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        Peer peer = rig.connect(rig.serve(p -> p.add(Codecs.lines()).handle(probe)));
        peer.send("whole\npart");
        probe.expect("whole");
        peer.reset();
        probe.expectFailure(SocketException.class);
        until("it is counted", () -> rig.loop().stats().closes().get(CloseCause.RESET) == 1);
    }

    @OnEachTransport
    void aResetFreesAChannelThatBackPressureHadPaused(Rig rig) throws Exception {
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        Peer peer = rig.connectNarrow(rig.bind(rig.narrowServer().childPipeline(p -> p.handle(probe))));
        LoopFuture<Void> flushed = probe.channel().writeAndFlush(new Buffer().write(Samples.bytes(MIB)));
        peer.read(1);
        peer.reset();
        probe.expectFailure(SocketException.class);
        assertThat(flushed.cause()).isInstanceOf(SocketException.class);
    }

    @OnEachTransport
    void aSlowTransferIsNotIdleUntilItStops(Rig rig) throws Exception {
        Duration limit = Duration.ofMillis(100);
        var expiries = new AtomicInteger();
        var probe = new Probe<Bytes, Bytes>(rig.loop()).whenTimeout((_, _) -> expiries.incrementAndGet());
        Peer peer = rig.connectNarrow(rig.bind(
                rig.narrowServer().childPipeline(p -> p.add(Codecs.bytes()).handle(probe))));
        Channel<Bytes> channel = probe.channel();
        channel.write(Samples.bytes(8 * MIB));
        long previous = System.nanoTime();
        channel.setTimeout(Timeout.WRITE, limit);
        channel.setTimeout(Timeout.IDLE, limit);

        // Each read is more than the sockets hold, so the server sends during it. If a busy machine stretches two
        // in a row to the limit, the transfer really has stood still, and the count starts again.
        int excused = 0;
        long beforePrevious = previous;
        for (int step = 0; step < 30; step++) {
            await(channel.schedule(() -> {}, limit.dividedBy(10)));
            peer.read(256 * KIB);
            int seen = expiries.get();
            long now = System.nanoTime();
            excused = now - beforePrevious >= limit.toNanos() ? seen : excused;
            assertThat(seen).as("timeouts while bytes were moving").isEqualTo(excused);
            beforePrevious = previous;
            previous = now;
        }
        int whileMoving = excused;
        until("both timeouts expire", () -> expiries.get() >= whileMoving + 2);
    }

    @OnEachTransport
    void aFrameIsTheSameWhereverItsLengthIsCut(Rig rig) throws Exception {
        var probe = new Probe<Bytes, Bytes>(rig.loop());
        Peer peer = rig.connect(rig.bind(rig.server()
                .childLimits(Limits.DEFAULT.withMaxFrameBytes(2 * MIB))
                .childPipeline(
                        p -> p.add(Codecs.lengthPrefixed(LengthField.varint())).handle(probe))));
        Bytes frame = Samples.bytes(2 * MIB);
        byte[] length = {(byte) 0x80, (byte) 0x80, (byte) 0x80, 0x01};
        for (int cut = 1; cut <= length.length; cut++) {
            sendAlone(rig, peer, Arrays.copyOf(length, cut));
            peer.send(Arrays.copyOfRange(length, cut, length.length));
            peer.send(frame.toByteArray());
            probe.expect(frame);
        }
    }

    @OnEachTransport
    void aCutInsideCrlfMakesNoEmptyFrame(Rig rig) throws Exception {
        var probe = new Probe<Bytes, Bytes>(rig.loop());
        var codec = Codecs.delimited(Bytes.of("\r"), Bytes.of("\n"), Bytes.of("\r\n"));
        Peer peer = rig.connect(rig.serve(p -> p.add(codec).handle(probe)));
        for (byte each : Bytes.of("a\r\nb\rc\nd\r").toByteArray()) {
            sendAlone(rig, peer, new byte[] {each});
        }
        peer.endOutput();
        probe.expect(Bytes.of("a"), Bytes.of("b"), Bytes.of("c"), Bytes.of("d"), END, CLOSED);
    }

    @OnEachTransport
    void anOversizedFrameIsOneErrorWhetherItArrivesWholeOrByteByByte(Rig rig) throws Exception {
        byte[] stream = new Buffer()
                .writeShort(100)
                .write(Samples.bytes(100))
                .writeShort(1)
                .writeByte(1)
                .readBytes()
                .toByteArray();
        for (int step : new int[] {stream.length, 1}) {
            var probe = new Probe<Bytes, Bytes>(rig.loop());
            Peer peer = rig.connect(rig.bind(rig.server()
                    .childLimits(Limits.DEFAULT.withMaxFrameBytes(16).withCloseLinger(Duration.ofHours(1)))
                    .childPipeline(p -> p.add(Codecs.lengthPrefixed(2)).handle(probe))));
            for (int at = 0; at < stream.length; at += step) {
                sendAlone(rig, peer, Arrays.copyOfRange(stream, at, at + step));
                assertThat(probe.channel().isOpen()).isEqualTo(at + step < 2);
            }
            peer.close();
            assertThat(probe.expectError(LimitExceededException.class)).hasMessageContaining("maxFrameBytes = 16");
        }
    }

    @OnEachTransport
    void thousandsOfLinkedPiecesLeaveInOneFlush(Rig rig) throws Exception {
        Bytes all = Samples.bytes(2000 * 2 * KIB);
        var probe = new Probe<Bytes, Bytes>(rig.loop()).whenOpen(channel -> {
            for (int at = 0; at < all.size(); at += 2 * KIB) {
                channel.write(all.slice(at, 2 * KIB));
                channel.write(Bytes.EMPTY);
            }
        });
        Peer peer = rig.connect(rig.serve(p -> p.add(Codecs.bytes()).handle(probe)));
        LoopFuture<Void> flushed = probe.channel().flush();
        assertThat(Bytes.copyOf(peer.read(all.size()))).isEqualTo(all);
        await(flushed);
    }

    @OnEachTransport
    void aClientThatSendsForEverAndNeverReadsCostsBoundedMemory(Rig rig) throws Exception {
        var greedy = new CompletableFuture<Channel<String>>();
        Server server = rig.bind(rig.narrowServer().childPipeline(p -> {
            Channel<String> channel = p.add(Codecs.lines()).handle(Channel::write);
            greedy.complete(channel);
            return channel;
        }));
        Peer flooder = rig.connectNarrow(server);
        byte[] lines = Bytes.of(("x".repeat(99) + "\n").repeat(100)).toByteArray();
        Future<?> flood = inBackground(() -> sendUntilClosed(flooder, lines));
        until("its queue is full", () -> !greedy.join().isWritable());

        Peer other = rig.connect(server);
        for (int i = 0; i < 50; i++) {
            other.expectEcho("still served\n");
        }
        Rig.expectIdle(rig.loop());
        assertThat(Rig.pooledBytes(rig.loop())).isLessThan(4L * MIB);
        assertThat(greedy.join().isOpen()).isTrue();
        flooder.close();
        flood.get();
    }

    @OnEachTransport
    void aLineWithNoEndClosesOnlyItsOwnChannel(Rig rig) throws Exception {
        var causes = new Trace(rig.loop());
        Server server = rig.bind(rig.server()
                .childLimits(Limits.DEFAULT.withCloseLinger(Duration.ofMillis(50)))
                .childPipeline(p -> {
                    Channel<String> channel = p.add(Codecs.lines()).handle(Channel::write);
                    channel.closeFuture().addListener(closed -> causes.add(String.valueOf(closed.cause())));
                    return channel;
                }));
        Peer flooder = rig.connect(server);
        Peer other = rig.connect(server);
        Future<?> flood = inBackground(() -> sendUntilClosed(flooder, new byte[64 * KIB]));
        do {
            other.expectEcho("still served\n");
            assertThat(Rig.pooledBytes(rig.loop())).isLessThan(4L * MIB);
        } while (!flood.isDone());
        assertThat((String) causes.next()).contains("maxFrameBytes");
        other.expectEcho("and after\n");
    }

    /** Returns how many times the bytes were sent. */
    static int sendUntilClosed(Peer peer, byte[] bytes) {
        int count = 0;
        try {
            for (; count < 1_000_000; count++) {
                peer.send(bytes);
            }
        } catch (IOException closed) {
            // That is the end of the flood.
        }
        return count;
    }
}
