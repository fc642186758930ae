package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.inBackground;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Samples.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.ChannelGroup.SlowPolicy;
import io.gyre.channel.Channels;
import io.gyre.channel.Codec;
import io.gyre.channel.Handler;
import io.gyre.channel.Limits;
import io.gyre.channel.UdpBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** A group's publishers go no faster than its loops, and lose nothing by it. */
class GroupPacingTest {
    private static final int BACKLOG = 1024;

    /** So high that a test's reader is never slow, however late its thread runs. */
    private static final Limits PATIENT = Limits.DEFAULT.withWaterMarks(0, 32 * MIB);

    private record Line(String text) {}

    private record End<O>(Channel<O> channel, Peer peer) {}

    private static <O> End<O> open(Rig rig, EventLoopGroup loops, Codec<String, O> codec, Handler<String, O> handler)
            throws Exception {
        var opened = new CompletableFuture<Channel<O>>();
        Peer peer = rig.connect(rig.bind(
                rig.server().group(loops).childLimits(PATIENT).childPipeline(pipeline -> {
                    opened.complete(pipeline.add(codec).handle(handler));
                    return opened.resultNow();
                })));
        return new End<>(opened.get(), peer);
    }

    private static End<String> subscribe(Rig rig, ChannelGroup<String> group) throws Exception {
        End<String> member = open(rig, rig.newGroup(1), Codecs.lines(), (_, _) -> {});
        group.add(member.channel);
        return member;
    }

    /** Lets a loop poll often enough to read whatever it still wants to. */
    private static void runSomeTurns(EventLoop loop) throws Exception {
        for (int i = 0; i < 20; i++) {
            await(loop.submit(() -> {}));
        }
    }

    private static <O> void expectPausedAfter(
            Rig rig, int expected, String lines, Codec<String, O> codec, Function<String, O> toMessage)
            throws Exception {
        var group = new ChannelGroup<O>(SlowPolicy.close());
        End<O> member = open(rig, rig.newGroup(1), codec, (_, _) -> {});
        group.add(member.channel);
        var published = new AtomicInteger();
        End<String> publisher = open(rig, rig.group(), Codecs.lines(), (_, line) -> {
            var _ = group.broadcast(toMessage.apply(line));
            published.incrementAndGet();
        });
        try (var _ = new HeldLoop(member.channel.loop())) {
            var _ = inBackground(() -> {
                publisher.peer.send(lines);
                return true;
            });
            until("the backlog is full", () -> published.get() >= expected);
            runSomeTurns(rig.loop());
            assertThat(published).hasValue(expected);
        }
        member.peer.expect(lines);
    }

    @OnEachTransport
    void aChannelStopsReadingAtSoManyBroadcasts(Rig rig) throws Exception {
        expectPausedAfter(rig, BACKLOG + 1, Samples.lines(0, 5000), Codecs.lines(), line -> line);
    }

    @OnEachTransport
    void aChannelStopsReadingAtSoManyBytes(Rig rig) throws Exception {
        expectPausedAfter(rig, 3, ("x".repeat(100 * KIB) + "\n").repeat(10), Codecs.lines(), line -> line);
    }

    @OnEachTransport
    void fewMessagesOfUnknownSizeFillTheBacklog(Rig rig) throws Exception {
        Codec<String, Line> codec = Codec.of(
                Codecs.lines()::newDecoder,
                (line, out) -> Codecs.lines().encoder().encode(line.text, out));
        expectPausedAfter(rig, 17, Samples.lines(0, 100), codec, Line::new);
    }

    @OnEachTransport
    void aChannelLetsItsOwnLoopTurnBetweenBacklogs(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        var published = new AtomicInteger();
        var beforeFirstTask = new CompletableFuture<Integer>();
        End<String> member = open(rig, rig.group(), Codecs.lines(), (channel, line) -> {
            if (published.getAndIncrement() == 0) {
                channel.loop().execute(() -> beforeFirstTask.complete(published.get()));
            }
            var _ = group.broadcast(line);
        });
        group.add(member.channel);
        member.peer.expectEcho(Samples.lines(0, 3000));
        assertThat(beforeFirstTask.get()).isLessThanOrEqualTo(BACKLOG + 1);
    }

    @OnEachTransport
    void twoLoopsThatPublishToEachOtherDeliverEverythingInOrder(Rig rig) throws Exception {
        int count = 10_000;
        var group = new ChannelGroup<String>(SlowPolicy.close());
        List<Peer> peers = new ArrayList<>();
        for (String name : List.of("a", "b")) {
            End<String> member = open(rig, rig.newGroup(1), Codecs.lines(), (_, line) -> {
                var _ = group.broadcast(name + line);
            });
            group.add(member.channel);
            peers.add(member.peer);
        }
        String lines = Samples.lines(0, count);
        for (Peer peer : peers) {
            peer.send(lines);
        }
        for (Peer peer : peers) {
            String heard = new String(peer.read(2 * (lines.length() + count)), UTF_8);
            for (String name : List.of("a", "b")) {
                assertThat(heard.lines().filter(line -> line.startsWith(name)).map(line -> line.substring(1)))
                        .containsExactlyElementsOf(lines.lines().toList());
            }
        }
    }

    @OnEachTransport
    void aPublisherResumesWhenTheLoopThatItWaitsForEnds(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        EventLoop other = subscribe(rig, group).channel.loop();
        var published = new AtomicInteger();
        End<String> publisher = open(rig, rig.group(), Codecs.lines(), (_, line) -> {
            var _ = group.broadcast(line);
            published.incrementAndGet();
        });
        try (var _ = new HeldLoop(other)) {
            publisher.peer.send(Samples.lines(0, 3000));
            until("the backlog is full", () -> published.get() > BACKLOG);
            other.shutdownNow();
        }
        until("it has read the rest", () -> published.get() == 3000);
    }

    @OnEachTransport
    void aUdpChannelStopsReading(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        End<String> member = subscribe(rig, group);
        String large = "x".repeat(200 * KIB);
        var published = new AtomicInteger();
        var udp = await(new UdpBootstrap()
                .group(rig.group())
                .handler((_, _) -> {
                    var _ = group.broadcast(large);
                    published.incrementAndGet();
                })
                .bind(Rig.HOST, 0));
        try (var _ = new HeldLoop(member.channel.loop())) {
            for (int i = 0; i < 5; i++) {
                udp.send(Bytes.of("go"), udp.localAddress());
            }
            until("the backlog is full", () -> published.get() >= 2);
            runSomeTurns(rig.loop());
            assertThat(published).hasValue(2);
        }
        member.peer.expect((large + "\n").repeat(5));
    }

    /** Waits until a publisher's thread is held, which it is at the first broadcast past the backlog. */
    private static void expectHeld(Future<Thread> publisher, AtomicInteger published) throws Exception {
        Thread thread = publisher.get();
        until("it waits", () -> published.get() >= BACKLOG && thread.getState() == Thread.State.TIMED_WAITING);
        // A machine that stands still for a second may have given it more room.
        assertThat(published.get()).isLessThan(4 * BACKLOG);
    }

    private static void publish(ChannelGroup<String> group, int count, AtomicInteger published) {
        for (; published.get() < count; published.incrementAndGet()) {
            var _ = group.broadcast(Integer.toString(published.get()));
        }
    }

    @OnEachTransport
    void anOffloadedHandlerWaitsInTheCall(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        End<String> member = subscribe(rig, group);
        var thread = new CompletableFuture<Thread>();
        var published = new AtomicInteger();
        End<String> publisher = open(rig, rig.group(), Codecs.lines(), Channels.offload((_, _) -> {
            thread.complete(Thread.currentThread());
            publish(group, 10_000, published);
        }));
        try (var _ = new HeldLoop(member.channel.loop())) {
            publisher.peer.send("go\n");
            expectHeld(thread, published);
        }
        member.peer.expect(Samples.lines(0, 10_000));
    }

    @OnEachTransport
    void anInterruptEndsAThreadsWaitAndLosesNothing(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        End<String> member = subscribe(rig, group);
        var thread = new CompletableFuture<Thread>();
        var published = new AtomicInteger();
        try (var _ = new HeldLoop(member.channel.loop())) {
            Future<Boolean> stillInterrupted = inBackground(() -> {
                thread.complete(Thread.currentThread());
                publish(group, 10_000, published);
                return Thread.interrupted();
            });
            expectHeld(thread, published);
            thread.get().interrupt();
            assertThat(stillInterrupted.get()).isTrue();
        }
        member.peer.expect(Samples.lines(0, 10_000));
    }

    @OnEachTransport
    void aThreadThatALoopIsWaitingForGetsThrough(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        End<String> member = subscribe(rig, group);
        try (var _ = new HeldLoop(member.channel.loop())) {
            publish(group, BACKLOG + 500, new AtomicInteger());
        }
        member.peer.expect(Samples.lines(0, BACKLOG + 500));
    }

    @OnEachTransport
    void aLoopsTaskIsNeverHeld(Rig rig) throws Exception {
        var group = new ChannelGroup<String>(SlowPolicy.close());
        End<String> member = subscribe(rig, group);
        try (var _ = new HeldLoop(member.channel.loop())) {
            await(rig.loop().submit(() -> publish(group, 50_000, new AtomicInteger())));
        }
        member.peer.expect(Samples.lines(0, 50_000));
    }
}
