package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Filter;
import io.gyre.channel.Handler;
import io.gyre.channel.StageContext;
import io.gyre.channel.Timeout;
import io.gyre.channel.UdpBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** What one peer sends does not pile up as the tasks or callbacks of another channel. */
class RequestPacingTest {
    private static final int LINES = 10_000;

    /** The backlog, and a few requests that found it full. */
    private static final int MOST_AHEAD = 1030;

    /** A channel that counts its events, which must be the numbers in order. */
    private static final class Target implements Filter<String, String> {
        final AtomicInteger events = new AtomicInteger();
        final CompletableFuture<StageContext<String, String>> stage = new CompletableFuture<>();
        final Channel<String> channel;

        Target(Rig rig, EventLoopGroup loops) throws Exception {
            var probe = new Probe<String, String>(rig.loop());
            rig.connect(rig.bind(rig.server()
                    .group(loops)
                    .childPipeline(
                            pipeline -> pipeline.add(Codecs.lines()).add(this).handle(probe))));
            channel = probe.channel();
        }

        @Override
        public void onOpen(StageContext<String, String> context) {
            stage.complete(context);
        }

        @Override
        public void onEvent(StageContext<String, String> context, Object event) {
            int number = Integer.parseInt((String) event);
            events.compareAndSet(number, number + 1);
        }
    }

    /** Sends numbered lines to a channel of the default loop, and returns the count of those that it has handled. */
    private static AtomicInteger flood(Rig rig, Consumer<String> request) throws Exception {
        var handled = new AtomicInteger();
        rig.connect(rig.serve(pipeline -> pipeline.add(Codecs.lines()).handle((_, line) -> {
                    request.accept(line);
                    handled.incrementAndGet();
                })))
                .send(Samples.lines(0, LINES));
        return handled;
    }

    private static void expectPaused(Rig rig, AtomicInteger handled) throws Exception {
        until("the backlog is full", () -> handled.get() > 1000);
        for (int turn = 0; turn < 20; turn++) {
            await(rig.loop().submit(() -> {}));
        }
        assertThat(handled).hasValueLessThan(MOST_AHEAD);
    }

    @OnEachTransport
    void requestsToABusyLoopPauseTheChannelThatMakesThem(Rig rig) throws Exception {
        Target target = new Target(rig, rig.newGroup(1));
        List<Consumer<String>> requests = List.of(
                target.channel::fire,
                _ -> target.channel.setTimeout(Timeout.READ, Duration.ofHours(1)),
                _ -> target.channel.schedule(() -> {}, Duration.ZERO),
                _ -> target.stage.resultNow().execute(() -> {}));
        for (Consumer<String> request : requests) {
            // This runs behind whatever is left of the requests before.
            await(target.channel.schedule(() -> {}, Duration.ZERO));
            AtomicInteger handled;
            try (var _ = new HeldLoop(target.channel.loop())) {
                handled = flood(rig, request);
                expectPaused(rig, handled);
            }
            until("it has read the rest", () -> handled.get() == LINES);
        }
        until("every event has come, in order", () -> target.events.get() == LINES);
    }

    @OnEachTransport
    void eventsForAChannelOfTheSameLoopDoNotPileUp(Rig rig) throws Exception {
        Target target = new Target(rig, rig.group());
        var mostAhead = new AtomicInteger();
        flood(rig, line -> {
            target.channel.fire(line);
            mostAhead.accumulateAndGet(Integer.parseInt(line) - target.events.get(), Math::max);
        });
        until("every event has come, in order", () -> target.events.get() == LINES);
        assertThat(mostAhead).hasValueLessThan(MOST_AHEAD);
    }

    @OnEachTransport
    void thePauseEndsIfTheOtherChannelIsAborted(Rig rig) throws Exception {
        Target target = new Target(rig, rig.newGroup(1));
        AtomicInteger handled;
        try (var _ = new HeldLoop(target.channel.loop())) {
            handled = flood(rig, target.channel::fire);
            expectPaused(rig, handled);
            target.channel.abort();
        }
        until("it has read the rest", () -> handled.get() == LINES);
    }

    @OnEachTransport
    void aUdpChannelNeedsOneTaskForAnyNumberOfPausesAndSends(Rig rig) throws Exception {
        var udp = await(
                new UdpBootstrap().group(rig.group()).handler((_, _) -> {}).bind(Rig.HOST, 0));
        try (var _ = new HeldLoop(rig.loop())) {
            int before = rig.loop().stats().pendingTasks();
            for (int i = 0; i < 100; i++) {
                udp.pause();
                udp.send(Bytes.of("ping"), udp.localAddress());
                udp.resume();
            }
            assertThat(rig.loop().stats().pendingTasks()).isLessThanOrEqualTo(before + 1);
        }
    }

    @OnEachTransport
    void aBusyOffloadedHandlerIsOwedOneTimeoutOfEachKind(Rig rig) throws Exception {
        EventLoop loop = rig.loop();
        var trace = new Trace(loop);
        var release = new CompletableFuture<Boolean>();
        var opened = new CompletableFuture<Channel<String>>();
        Handler<String, String> handler = new Handler<>() {
            @Override
            public void onOpen(Channel<String> channel) {
                opened.complete(channel);
                release.join();
            }

            @Override
            public void onMessage(Channel<String> channel, String line) {
                trace.add(line);
            }

            @Override
            public void onTimeout(Channel<String> channel, Timeout timeout) {
                trace.add(timeout);
            }
        };
        Peer peer =
                rig.connect(rig.serve(pipeline -> pipeline.add(Codecs.lines()).handle(Channels.offload(handler))));
        Channel<String> channel = opened.get();
        channel.setTimeout(Timeout.IDLE, Duration.ofMillis(1));
        for (int period = 0; period < 20; period++) {
            await(channel.schedule(() -> {}, Duration.ofMillis(2)));
        }
        channel.setTimeout(Timeout.IDLE, Duration.ZERO);
        await(channel.schedule(() -> {}, Duration.ZERO));
        release.complete(true);
        peer.send("done\n");
        trace.expect(Timeout.IDLE, "done");
    }
}
