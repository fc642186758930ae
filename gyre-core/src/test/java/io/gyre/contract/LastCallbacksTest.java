package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.inBackground;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Filter;
import io.gyre.channel.Handler;
import io.gyre.channel.Layer;
import io.gyre.channel.StageContext;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.contract.Wire.Remote;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** What a pipeline is told as it ends: the writes that it never saw, and that an upgrade has replaced its handler. */
class LastCallbacksTest {
    private static final List<UnaryOperator<Handler<String, String>>> PLACES =
            List.of(handler -> handler, Channels::offload);

    /** Traces a handler's last callbacks. */
    private record Last(Trace trace, Promise<Channel<String>> opened) implements Handler<String, String> {
        Last(Rig rig) {
            this(new Trace(rig.loop()), rig.loop().newPromise());
        }

        @Override
        public void onOpen(Channel<String> channel) {
            opened.succeed(channel);
        }

        @Override
        public void onMessage(Channel<String> channel, String line) {
            trace.add(line);
        }

        @Override
        public void onDiscard(Channel<String> channel, String line, Throwable cause) {
            trace.add("discarded " + line + ": " + cause.getMessage());
        }

        @Override
        public void onRemove(Channel<String> channel) {
            trace.add("removed, and can write: " + channel.write("too late"));
        }

        @Override
        public void onClose(Channel<String> channel, Throwable cause) {
            trace.add("closed");
        }
    }

    @OnEachTransport
    void theHandlerIsToldOfDiscardedWritesInOrderBeforeItsClose(Rig rig) throws Exception {
        for (var place : PLACES) {
            var last = new Last(rig);
            Wire.PLAIN.open(rig, p -> p.add(Codecs.lines()).handle(place.apply(last)));
            Channel<String> channel = await(last.opened);
            try (var _ = new HeldLoop(rig.loop())) {
                assertThat(channel.write("a") && channel.write("b")).isTrue();
                channel.abort(new IllegalStateException("enough"));
                assertThat(channel.write("refused")).isFalse();
            }
            last.trace.expect("discarded a: enough", "discarded b: enough", "closed");
        }
    }

    @OnEachTransport
    void everyAcceptedWriteThatRacesAResetReachesAStage(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            for (int round = 0; round < 5; round++) {
                List<String> seen = new ArrayList<>();
                var requests = new Filter<String, String>() {
                    @Override
                    public void onWrite(StageContext<String, String> context, String line) {
                        seen.add(line);
                        context.write(line);
                    }
                };
                var probe = new Probe<String, Integer>(rig.loop());
                Layer<String, String, Integer, String> numbers = Layer.mapping(line -> line, String::valueOf);
                Remote peer = wire.open(
                        rig,
                        p -> p.add(Codecs.lines()).add(requests).add(numbers).handle(probe));
                wire.expectReady(probe);
                Channel<Integer> channel = probe.channel();
                var accepted = inBackground(() -> {
                    int count = 0;
                    while (count < 100_000 && channel.write(count)) {
                        count++;
                    }
                    return count;
                });
                peer.expect("0\n");
                peer.tcp().reset();
                probe.expectFailure(Exception.class);
                assertThat(seen)
                        .isEqualTo(IntStream.range(0, accepted.get())
                                .mapToObj(String::valueOf)
                                .toList());
            }
        }
    }

    @OnEachTransport
    void writesBehindAnEncoderThatThrowsAreDiscarded(Rig rig) throws Exception {
        var last = new Last(rig);
        Remote peer = Wire.PLAIN.open(rig, p -> p.add(Codecs.lines()).handle(last));
        Channel<String> channel = await(last.opened);
        try (var _ = new HeldLoop(rig.loop())) {
            List.of("sent", "two\nlines", "behind").forEach(channel::write);
        }
        peer.expectLast("sent\n");
        peer.tcp().close();
        assertThat((String) last.trace.next()).startsWith("discarded behind: ");
        last.trace.expect("closed");
    }

    @OnEachTransport
    void anUpgradeIsTheOldHandlersLastCallback(Rig rig) throws Exception {
        for (var place : PLACES) {
            var old = new Last(rig);
            var next = new Probe<String, String>(rig.loop());
            Remote peer = Wire.PLAIN.open(rig, p -> p.add(Codecs.lines()).handle(place.apply(old)));
            Channel<String> channel = await(old.opened);
            await(rig.loop()
                    .submit(() -> channel.upgrade(p -> p.add(Codecs.lines()).handle(next))));
            old.trace.expect("removed, and can write: false");
            peer.send("hello\n");
            peer.endOutput();
            peer.expectLast("");
            next.expect("hello", Probe.Life.END, Probe.Life.CLOSED);
            old.trace.expectNothing();
        }
    }

    @OnEachTransport
    void anUpgradeCancelsTheOldLayersTasksAndKeepsTimeoutsAndTheTasksOfLayersThatStay(Rig rig) throws Exception {
        Duration never = Duration.ofHours(1);
        var staying = new AtomicReference<LoopFuture<Void>>();
        var leaving = new AtomicReference<LoopFuture<Void>>();
        var old = new Last(rig);
        var next = new Probe<String, String>(rig.loop());
        var below = new ByteFilter() {
            @Override
            public void onOpen(StageContext<Buffer, Buffer> context) {
                staying.set(context.schedule(() -> {}, never));
            }
        };
        var above = new Filter<String, String>() {
            @Override
            public void onOpen(StageContext<String, String> context) {
                leaving.set(context.schedule(() -> {}, never));
            }
        };
        Wire.PLAIN.open(rig, p -> p.add(below).add(Codecs.lines()).add(above).handle(old));
        Channel<String> channel = await(old.opened);
        List<LoopFuture<Void>> tasks = await(rig.loop().submit(() -> {
            var scheduled = List.of(channel.schedule(() -> {}, Duration.ZERO), channel.schedule(() -> {}, never));
            channel.setTimeout(Timeout.READ, Duration.ofMillis(1));
            channel.upgrade(p -> p.add(Codecs.lines()).handle(next.whenTimeout((_, _) -> {})));
            return scheduled;
        }));
        next.expect(Timeout.READ);
        assertThat(tasks).allMatch(LoopFuture::isCancelled);
        assertThat(leaving.get().isCancelled()).isTrue();
        assertThat(staying.get().isDone()).isFalse();
    }

    @OnEachTransport
    void aReplacedHandlerIsNotKept(Rig rig) throws Exception {
        for (var place : PLACES) {
            var first = new Last(rig);
            Wire.PLAIN.open(rig, p -> p.add(Codecs.lines()).handle(first));
            var current = new AtomicReference<>(await(first.opened));
            List<WeakReference<Object>> handlers = new ArrayList<>();
            for (int i = 0; i < 3; i++) {
                var last = new Last(rig);
                handlers.add(new WeakReference<>(last));
                rig.loop()
                        .execute(() ->
                                current.get().upgrade(p -> p.add(Codecs.lines()).handle(place.apply(last))));
                current.set(await(last.opened));
            }
            Rig.until("a replaced handler is garbage", () -> {
                System.gc();
                return handlers.getFirst().refersTo(null);
            });
        }
    }
}
