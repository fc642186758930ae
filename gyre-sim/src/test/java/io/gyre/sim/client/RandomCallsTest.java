package io.gyre.sim.client;

import static io.gyre.sim.client.Remote.MINUTE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.client.Client;
import io.gyre.client.ClientException;
import io.gyre.client.Lease;
import io.gyre.client.PoolSettings;
import io.gyre.client.Session;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;

/** Random calls, leases, cancellations and closes, against a slow server on a hostile network. */
class RandomCallsTest {
    private static final int STEPS = 60;

    /** A loop that stalls or lags is late with its timers by as much. */
    private static final Duration GRACE = MINUTE;

    private record Made(String text, int retries, LoopFuture<String> future, AtomicInteger endings) {}

    @SimulationTest(seeds = 300)
    void noCallHangsGetsAnothersReplyOrRunsMoreOftenThanItAsked(Simulation sim) throws Exception {
        new Run(sim).play();
    }

    @Test
    void aSeedRepeatsItself() {
        for (long seed = 1; seed <= 10; seed++) {
            Simulation.Body body = sim -> new Run(sim).play();
            assertThat(Simulation.run(seed, body).fingerprint())
                    .isEqualTo(Simulation.run(seed, body).fingerprint());
        }
    }

    private static final class Run {
        private final Simulation sim;
        private final RandomGenerator random;
        private final Remote db;
        private final boolean byId;
        private final int maxInFlight;
        private final int maxConnections;
        private final Client<String, String> client;
        private final List<Made> made = new ArrayList<>();
        private final List<LoopFuture<?>> borrowings = new ArrayList<>();
        private final List<Channel<String>> greeted = new ArrayList<>();
        private final Map<Channel<String>, List<String>> unanswered = new HashMap<>();

        Run(Simulation sim) {
            this.sim = sim;
            random = sim.random();
            db = new Remote(sim);
            db.onLine = this::serve;
            sim.faults().hostile();
            byId = random.nextBoolean();
            maxInFlight = 1 << random.nextInt(5);
            maxConnections = random.nextInt(1, 5);
            var builder = db.builder()
                    .maxInFlight(maxInFlight)
                    .timeout(ofSeconds(5))
                    .pool(PoolSettings.of(maxConnections)
                            .withMinConnections(random.nextInt(2))
                            .withMaxWaiters(random.nextInt(1, 40))
                            .withIdleTimeout(ofSeconds(random.nextInt(1, 30)))
                            .withMaxAge(ofSeconds(random.nextInt(2, 100))))
                    .greeting(this::greet)
                    .pushes(line -> line.equals("push"), (_, _) -> {});
            if (byId) {
                builder.matchById(maxInFlight + 1, (text, id) -> id + " " + text, Run::idOf);
            }
            client = Remote.build(builder);
        }

        private static long idOf(String line) {
            return Long.parseLong(line.substring(0, line.indexOf(' ')));
        }

        private String textOf(String line) {
            return byId ? line.substring(line.indexOf(' ') + 1) : line;
        }

        private LoopFuture<String> greet(Session<String, String> session) {
            greeted.add(session.channel());
            assertThat(greeted).filteredOn(Channel::isOpen).hasSizeLessThanOrEqualTo(maxConnections);
            return session.call("hello");
        }

        private void serve(Channel<String> channel, String line) {
            assertThat(unanswered.containsKey(channel))
                    .as("the greeting comes first, and once")
                    .isNotEqualTo(textOf(line).equals("hello"));
            List<String> owed = unanswered.computeIfAbsent(channel, _ -> new ArrayList<>());
            owed.add(line);
            assertThat(owed).hasSizeLessThanOrEqualTo(maxInFlight);
            var _ = channel.schedule(
                    () -> {
                        if (random.nextInt(8) == 0) {
                            channel.write("push");
                        }
                        channel.write(owed.remove(byId ? random.nextInt(owed.size()) : 0));
                        if (random.nextInt(50) == 0) {
                            var _ = channel.close();
                        }
                    },
                    ofMillis(random.nextInt(random.nextInt(20) == 0 ? 8000 : 30)));
        }

        private Duration someTimeout() {
            return ofMillis(random.nextInt(1, random.nextInt(4) == 0 ? 200 : 10_000));
        }

        private void call(int retries, Function<String, LoopFuture<String>> how) {
            String text = "call" + made.size();
            var endings = new AtomicInteger();
            made.add(new Made(text, retries, how.apply(text).addListener(_ -> endings.incrementAndGet()), endings));
        }

        private void act() {
            switch (random.nextInt(10)) {
                case 0 -> call(2, text -> client.callWithRetries(text, someTimeout(), 2));
                case 1 -> borrowings.add(client.borrow(someTimeout()).addListener(this::useLease));
                case 2 -> cancelOneOf(made.stream().map(Made::future).toList());
                case 3 -> cancelOneOf(borrowings);
                default -> call(0, text -> client.call(text, someTimeout()));
            }
        }

        private void cancelOneOf(List<? extends LoopFuture<?>> futures) {
            if (!futures.isEmpty()) {
                futures.get(Math.max(0, futures.size() - 1 - random.nextInt(3))).cancel(false);
            }
        }

        private void useLease(LoopFuture<Lease<Session<String, String>>> borrowed) {
            if (borrowed.isSuccess()) {
                var lease = borrowed.resultNow();
                call(
                        0,
                        text -> lease.connection().call(text, someTimeout()).addListener(_ -> {
                            switch (random.nextInt(6)) {
                                case 0 -> lease.retire();
                                case 1 -> lease.abort(new IOException("given up"));
                                default -> lease.close();
                            }
                        }));
            }
        }

        void play() throws Exception {
            for (int step = 0; step < STEPS; step++) {
                if (random.nextBoolean()) {
                    act();
                } else {
                    db.app.group().execute(this::act);
                }
                if (random.nextInt(3) == 0) {
                    sim.runFor(ofMillis(random.nextInt(random.nextBoolean() ? 20 : 2000)));
                }
            }
            end();
            sim.runFor(GRACE);
            assertThat(borrowings).allMatch(LoopFuture::isDone);
            assertThat(greeted).allMatch(channel -> channel.closeFuture().isDone());
            made.forEach(this::check);
        }

        private void end() throws Exception {
            switch (random.nextInt(5)) {
                case 0 -> client.shutdownGracefully(someTimeout()).sync();
                case 1 ->
                    db.app
                            .group()
                            .shutdownGracefully(Duration.ZERO, someTimeout())
                            .sync();
                case 2 -> db.app.crash();
                default -> recover();
            }
            client.close();
        }

        /** Deadlines alone must have ended every call, and nothing may have leaked that a later call needs. */
        private void recover() throws Exception {
            sim.faults().none();
            sim.heal(db.app, db.host);
            sim.runFor(GRACE);
            assertThat(made).allMatch(call -> call.future.isDone());
            db.onLine = Channel::write;
            db.host.restart();
            sim.runFor(GRACE.multipliedBy(2));
            assertThat(textOf(client.callWithRetries("well", MINUTE, 4).sync())).isEqualTo("well");
            List<Lease<?>> all = new ArrayList<>();
            while (all.size() < maxConnections) {
                all.add(client.borrow(MINUTE).sync());
            }
            all.forEach(Lease::close);
        }

        private void check(Made call) {
            assertThat(call.endings).as(call.text).hasValue(1);
            long runs = db.received.stream()
                    .filter(line -> textOf(line).equals(call.text))
                    .count();
            assertThat(runs).as(call.text).isLessThanOrEqualTo(1 + call.retries);
            if (call.future.isSuccess()) {
                assertThat(textOf(call.future.resultNow())).isEqualTo(call.text);
            } else if (!call.future.isCancelled()) {
                var failure = (ClientException) call.future.cause();
                assertThat(runs == 0 || failure.mayHaveBeenSent())
                        .as("%s ran, but %s", call.text, failure)
                        .isTrue();
            }
        }
    }
}
