package io.gyre.sim.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.ServerBootstrap;
import io.gyre.client.Client;
import io.gyre.client.ClientException;
import io.gyre.codec.Codecs;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** A server of lines on the host "db", which echoes until a test tells it otherwise, and records what it sees. */
final class Remote implements Handler<String, String> {
    static final int PORT = 7;
    static final Duration SECOND = Duration.ofSeconds(1);
    static final Duration MINUTE = Duration.ofMinutes(1);

    final Simulation sim;
    final Host host;
    final Host app;
    final List<String> received = new ArrayList<>();
    final List<Channel<String>> open = new ArrayList<>();
    final List<Long> acceptedAtMillis = new ArrayList<>();
    final List<Throwable> closeCauses = new ArrayList<>();
    BiConsumer<Channel<String>, String> onLine = Channel::write;
    Consumer<Channel<String>> onAccept = _ -> {};

    Remote(Simulation sim) {
        this.sim = sim;
        sim.failOnExceptions();
        // Timing varies with the seed, but stays far below the tests' deadlines.
        sim.faults()
                .latency(Duration.ofMillis(1), Duration.ofMillis(1))
                .loopLag(Duration.ofMillis(1))
                .blockingTime(Duration.ZERO, Duration.ofMillis(1));
        app = sim.host("app");
        host = sim.host("db").boot(group -> {
            var _ = new ServerBootstrap()
                    .group(group)
                    .childPipeline(pipeline -> pipeline.add(Codecs.lines()).handle(this))
                    .bind(PORT);
        });
        sim.runFor(SECOND);
    }

    Client.Builder<String, String> builder() {
        return Client.builder(app.group(), pipeline -> pipeline.add(Codecs.lines()));
    }

    static Client<String, String> build(Client.Builder<String, String> builder) {
        return builder.build("db", PORT);
    }

    void keepSilent() {
        onLine = (_, _) -> {};
    }

    void echoAfter(Duration delay) {
        onLine = (channel, line) -> {
            var _ = channel.schedule(() -> channel.write(line), delay);
        };
    }

    void awaitLines(int count) {
        sim.runUntil(count + " lines", () -> received.size() >= count);
    }

    /** Writes to the newest connection. */
    void send(String... lines) {
        List.of(lines).forEach(open.getLast()::write);
    }

    int accepted() {
        return acceptedAtMillis.size();
    }

    ClientException assertFails(LoopFuture<?> future, ClientException.Reason reason, boolean mayHaveBeenSent) {
        sim.runUntil("the failure", future::isDone);
        assertThat(future.cause()).isInstanceOf(ClientException.class);
        var failure = (ClientException) future.cause();
        assertThat(failure.reason()).as("%s", failure).isEqualTo(reason);
        assertThat(failure.mayHaveBeenSent()).as("%s", failure).isEqualTo(mayHaveBeenSent);
        return failure;
    }

    @Override
    public void onOpen(Channel<String> channel) {
        open.add(channel);
        acceptedAtMillis.add(sim.elapsed().toMillis());
        onAccept.accept(channel);
    }

    @Override
    public void onMessage(Channel<String> channel, String line) {
        received.add(line);
        onLine.accept(channel, line);
    }

    @Override
    public void onClose(Channel<String> channel, Throwable cause) {
        open.remove(channel);
        closeCauses.add(cause);
    }
}
