package io.gyre.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Filter;
import io.gyre.channel.Layer;
import io.gyre.channel.Sized;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a protocol's stages and messages can learn from the pipeline, and tell it. */
class StageSupportTest {
    /** Overrides nothing to do with writing. */
    private static class Watcher implements Filter<Buffer, Buffer> {
        StageContext<Buffer, Buffer> context;

        @Override
        public void onOpen(StageContext<Buffer, Buffer> opened) {
            context = opened;
        }

        /** Runs a task as this stage's callback. */
        void run(Harness<?> harness, Runnable task) {
            context.execute(task);
            harness.advance(Duration.ZERO);
        }
    }

    private static Harness.OfBytes<String> echo(Watcher watcher) {
        return Harness.ofBytes(
                pipeline -> pipeline.add(watcher).add(Codecs.lines()).handle(Channel::write));
    }

    @Test
    void aStageCanTellAPauseAndHowFarItsPeerHasRead() {
        Watcher watcher = new Watcher();
        List<Boolean> paused = new ArrayList<>();
        List<Long> acknowledged = new ArrayList<>();
        List<Long> unacknowledged = new ArrayList<>();
        try (var harness = echo(watcher)) {
            Runnable look = () -> {
                paused.add(watcher.context.isPaused());
                acknowledged.add(watcher.context.acknowledgedBytes());
                unacknowledged.add(watcher.context.unacknowledgedBytes());
            };
            watcher.run(harness, look);
            harness.setStalled(true);
            harness.channel().write("x".repeat(1_999_999));
            harness.advance(Duration.ZERO);
            watcher.run(harness, look);
            harness.setStalled(false);
            watcher.run(harness, look);
        }
        assertThat(paused).containsExactly(false, true, false);
        assertThat(unacknowledged.get(1)).isGreaterThan(1_000_000);
        assertThat(acknowledged.get(1) - acknowledged.get(0) + unacknowledged.get(1))
                .isEqualTo(2_000_000);
        assertThat(acknowledged.get(2) - acknowledged.get(0)).isEqualTo(2_000_000);
        assertThat(unacknowledged.get(2)).isZero();
    }

    @Test
    void writesStayBehindTheFileOfAFilterThatIgnoresThem(@TempDir Path directory) throws IOException {
        String content = "x".repeat(2_000_000);
        Path file = Files.writeString(directory.resolve("file"), content);
        Watcher watcher = new Watcher();
        // Through a byte filter a file goes in chunks, so it is still unfinished when the reply is written.
        try (var harness = Harness.ofBytes(pipeline -> pipeline.add(new ByteFilter() {})
                .add(watcher)
                .add(Codecs.lines())
                .handle(Channel::write))) {
            harness.channel().setBackPressure(false);
            harness.setStalled(true);
            watcher.run(harness, () -> watcher.context.sendFile(file, 0, content.length()));
            harness.feed("reply\n");
            harness.setStalled(false);

            assertThat(harness.output()).isEqualTo(Bytes.of(content + "reply\n"));
        }
    }

    @Test
    void aFilterThatOverridesOnlyOnFlushStillHearsOfWrites() {
        try (var harness = echo(new Watcher() {
            @Override
            public void onFlush(StageContext<Buffer, Buffer> flushing) {
                flushing.write(new Buffer().writeString("flush", UTF_8));
            }
        })) {
            harness.feed("a\nb\n");

            assertThat(harness.output()).isEqualTo(Bytes.of("a\nb\nflush"));
        }
    }

    @Test
    void aSizedMessageFromAnotherThreadCountsAtOnce() {
        Layer<Buffer, Buffer, Sized, Buffer> encoder = Layer.encoding((_, out) -> out.writeByte(0));
        try (var harness = Harness.ofBytes(pipeline -> pipeline.add(encoder).handle((_, in) -> in.clear()))) {
            Channel<Sized> channel = harness.channel();
            channel.write(() -> 1_000_000);

            assertThat(channel.queuedBytes()).isBetween(1_000_000L, 1_000_100L);
        }
    }

    @Test
    void secureNumbersRepeatInASimulationAndNowhereElse() throws Exception {
        List<List<Long>> simulated = new ArrayList<>();
        List<List<Long>> real = new ArrayList<>();
        for (int run = 0; run < 2; run++) {
            Simulation.run(1, sim -> simulated.add(draw(sim.host("a").group())));
            try (var group = EventLoopGroup.of(1)) {
                real.add(draw(group));
            }
        }
        assertThat(simulated.get(0)).isEqualTo(simulated.get(1));
        assertThat(real.get(0)).doesNotHaveDuplicates().doesNotContainAnyElementsOf(real.get(1));
    }

    private static List<Long> draw(EventLoopGroup group) throws Exception {
        var loop = group.next();
        return loop.submit(() -> LongStream.generate(loop.secureRandom()::nextLong)
                        .limit(300)
                        .boxed()
                        .toList())
                .sync();
    }
}
