package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.loop.EventLoop;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** What a completion driver makes hard: sends that finish later, and data that arrives after a stop. */
class CompletionTest {
    private static final List<String> NUMBERS =
            IntStream.range(0, 5000).mapToObj(i -> "number " + i).toList();

    @SimulationTest(seeds = 20)
    void closingWithASendInFlightShowsThePeerOnlyAPrefixThoughTheMemoryIsReused(Simulation simulation)
            throws Exception {
        simulation.faults().lateCompletions(1).socketBuffers(4096);
        Lines server = new Lines();
        Lines.serve(simulation.host("db").group(), server);
        Lines.echo(simulation.host("other").group());
        Host app = simulation.host("app");
        EventLoop loop = app.group().next();
        Channel<String> channel =
                new Lines().connect(new Bootstrap().group(loop), "db").sync();
        Channel<String> neighbour =
                new Lines().connect(new Bootstrap().group(loop), "other").sync();
        simulation.runUntil("the accept", () -> server.channel != null);
        boolean stalled = simulation.seed() % 2 == 0;
        if (stalled) {
            server.channel.pause();
        }
        loop.execute(() -> {
            NUMBERS.forEach(channel::write);
            channel.shutdownOutput();
            channel.close();
            if (!stalled) {
                channel.abort();
            }
            NUMBERS.forEach(_ -> neighbour.write("overwritten"));
        });
        simulation.runUntil("the close", channel.closeFuture()::isDone);
        neighbour.abort();
        server.channel.resume();
        assertThat(server.awaitClose(simulation)).hasMessageContaining("Connection reset");
        assertThat(server.received).isEqualTo(NUMBERS.subList(0, server.received.size()));
        simulation.runFor(Duration.ofSeconds(1));
        assertThat(loop.stats().usedBytes()).isZero();
    }

    @SimulationTest(seeds = 10)
    void pausingAndResumingOnEveryMessageLeavesNoStallGapOrDuplicate(Simulation simulation) throws Exception {
        // With large buffers, one read could take everything before the first stop.
        simulation.faults().lateCompletions(1).shortReads(0.9).socketBuffers(4096);
        Lines.serve(simulation.host("db").group(), (channel, line) -> {
            channel.write(line);
            channel.pause();
            switch (simulation.random().nextInt(20)) {
                case 0 -> channel.schedule(channel::resume, Duration.ofMillis(1));
                case 1 -> channel.loop().execute(channel::resume);
                default -> channel.resume();
            }
        });
        Lines client = new Lines();
        NUMBERS.forEach(client.connect(simulation.host("app"), "db").sync()::write);
        client.await(simulation, NUMBERS.size());
        assertThat(client.received).isEqualTo(NUMBERS);
        assertThat(simulation.trace()).anyMatch(line -> line.endsWith("bytes after a stop"));
    }
}
