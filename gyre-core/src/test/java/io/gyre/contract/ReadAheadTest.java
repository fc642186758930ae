package io.gyre.contract;

import static io.gyre.contract.Rig.inBackground;
import static io.gyre.contract.Samples.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.channel.Filter;
import io.gyre.channel.Handler;
import io.gyre.channel.StageContext;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A channel that delivers in many short spells reads no faster than it delivers, so the rest stays in the kernel. */
class ReadAheadTest {
    private static final int LINE_BYTES = 256;
    private static final int LINES = 4 * MIB / LINE_BYTES;

    /** A driver may hand over several reads before it has seen a stop. */
    private static final long MOST_BYTES = MIB;

    /** Passes each line to a step, and finds the most bytes that had been read and not yet delivered. */
    private static final class Meter implements Handler<String, String> {
        private final CompletableFuture<Long> mostWaiting = new CompletableFuture<>();
        private final Handler<String, String> step;
        private long delivered;
        private long most;

        Meter(Handler<String, String> step) {
            this.step = step;
        }

        @Override
        public void onMessage(Channel<String> channel, String line) throws Exception {
            delivered += LINE_BYTES;
            most = Math.max(most, channel.loop().stats().bytesReceived() - delivered);
            step.onMessage(channel, line);
            if (delivered == (long) LINES * LINE_BYTES) {
                mostWaiting.complete(most);
            }
        }
    }

    private static void flood(Rig rig, Filter<String, String> stage, Handler<String, String> step) throws Exception {
        var meter = new Meter(step);
        Peer peer = rig.connect(rig.serve(p -> p.add(Codecs.lines()).add(stage).handle(meter)));
        var _ = inBackground(() -> peer.in().transferTo(OutputStream.nullOutputStream()));

        peer.send(("x".repeat(LINE_BYTES - 1) + "\n").repeat(LINES));

        assertThat(meter.mostWaiting).succeedsWithin(Rig.PATIENCE);
        assertThat(meter.mostWaiting.get()).isLessThan(MOST_BYTES);
    }

    /** Pauses at each line, and resumes in the flush, which comes after the delivery and before the next read. */
    private static void floodWithLateResumes(Rig rig, Executor resumer) throws Exception {
        Filter<String, String> stage = new Filter<>() {
            @Override
            public void onFlush(StageContext<String, String> context) {
                CompletableFuture.runAsync(context.channel()::resume, resumer).join();
            }
        };
        flood(rig, stage, (channel, _) -> {
            channel.pause();
            channel.write("");
        });
    }

    @OnEachTransport
    void whenAnotherThreadResumesJustAfterADelivery(Rig rig) throws Exception {
        try (ExecutorService other = Executors.newSingleThreadExecutor()) {
            floodWithLateResumes(rig, other);
        }
    }

    @OnEachTransport
    void whenItsOwnLoopResumesJustAfterADelivery(Rig rig) throws Exception {
        floodWithLateResumes(rig, Runnable::run);
    }

    @OnEachTransport
    void whenEveryMessageCausesAnEvent(Rig rig) throws Exception {
        flood(rig, announcer(), (_, _) -> {});
    }

    @OnEachTransport
    void aPeerIsNotTimedOutWhileItsBytesAreLeftInTheKernel(Rig rig) throws Exception {
        // These fit in one read, and their events take many turns.
        int firstLines = 2000;
        for (Timeout timeout : List.of(Timeout.READ, Timeout.IDLE)) {
            var peer = new CompletableFuture<Peer>();
            var linesAtTimeout = new CompletableFuture<Integer>();
            Handler<String, String> counter = new Handler<>() {
                private int lines;

                @Override
                public void onMessage(Channel<String> channel, String line) throws Exception {
                    if (lines++ == 0) {
                        peer.resultNow().send("one more\n");
                        channel.setTimeout(timeout, Duration.ofNanos(1));
                    }
                }

                @Override
                public void onTimeout(Channel<String> channel, Timeout expired) {
                    linesAtTimeout.complete(lines);
                    channel.abort();
                }
            };
            peer.complete(rig.connect(
                    rig.serve(p -> p.add(Codecs.lines()).add(announcer()).handle(counter))));

            peer.get().send("x\n".repeat(firstLines));

            assertThat(linesAtTimeout).succeedsWithin(Rig.PATIENCE).isEqualTo(firstLines + 1);
        }
    }

    private static Filter<String, String> announcer() {
        return new Filter<>() {
            @Override
            public void onMessage(StageContext<String, String> context, String line) {
                context.fire("a line");
                context.deliver(line);
            }
        };
    }
}
