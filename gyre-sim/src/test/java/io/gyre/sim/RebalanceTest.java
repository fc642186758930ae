package io.gyre.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Groups that move channels by themselves. Work takes simulated time here, so that the loops can be busy. */
class RebalanceTest {
    private static final Duration HEAVY = ofMillis(2);

    /** A server's handler, and the client that keeps it busy. */
    private static final class Worker implements Handler<String, String> {
        private final Simulation simulation;
        private Channel<String> served;
        private Channel<String> client;
        private Duration work = Duration.ZERO;
        private Duration think = Duration.ZERO;
        private boolean asking;
        private boolean declines;
        private int refusals;
        private int moves;

        Worker(Simulation simulation) {
            this.simulation = simulation;
        }

        void startHeavy() {
            start(HEAVY, Duration.ZERO);
        }

        void startLight() {
            start(Duration.ZERO, ofMillis(50));
        }

        private void start(Duration workEach, Duration thinkBetween) {
            work = workEach;
            think = thinkBetween;
            asking = true;
            ask();
        }

        void stop() {
            asking = false;
        }

        private void ask() {
            if (asking) {
                client.write("work");
            }
        }

        @Override
        public void onMessage(Channel<String> channel, String line) {
            simulation.world.clock.spend(work.toNanos());
            channel.write(line);
        }

        @Override
        public boolean canMove(Channel<String> channel) {
            refusals += declines ? 1 : 0;
            return !declines;
        }

        @Override
        public void onMove(Channel<String> channel, EventLoop from) {
            moves++;
        }
    }

    private final List<Worker> workers = new ArrayList<>();
    private final List<EventLoop> loops = new ArrayList<>();
    private Simulation simulation;

    /** Connections go to the loops in turn. */
    private void serve(Simulation in, UnaryOperator<EventLoopGroup.Builder> settings, int connections)
            throws Exception {
        simulation = in;
        simulation.faults().none();
        Host host = simulation.host("server");
        EventLoopGroup group =
                host.newGroup(settings.apply(EventLoopGroup.builder().threads(2)));
        group.forEach(loops::add);
        new ServerBootstrap()
                .group(host.group(), group)
                .childMovable(true)
                .childPipeline(pipeline -> {
                    Worker worker = workers.getLast();
                    worker.served = pipeline.add(Codecs.lines()).handle(worker);
                    return worker.served;
                })
                .bind(Lines.PORT)
                .sync();
        for (int i = 0; i < connections; i++) {
            connect();
        }
    }

    private Worker connect() throws Exception {
        var worker = new Worker(simulation);
        workers.add(worker);
        worker.client = new Bootstrap()
                .group(simulation.host("client").group())
                .pipeline(pipeline -> pipeline.add(Codecs.lines())
                        .handle((channel, _) -> channel.schedule(worker::ask, worker.think)))
                .connect("server", Lines.PORT)
                .sync();
        simulation.runUntil("the accept", () -> worker.served != null);
        return worker;
    }

    private List<Worker> on(int loop) {
        return workers.stream()
                .filter(worker -> worker.served.loop() == loops.get(loop))
                .toList();
    }

    private int moves() {
        return workers.stream().mapToInt(worker -> worker.moves).sum();
    }

    @SimulationTest(seeds = 3)
    void heavyConnectionsOnOneLoopAreSharedOutAndThenStay(Simulation in) throws Exception {
        serve(in, group -> group.rebalance(true), 8);
        List<Worker> heavy = on(0);
        heavy.forEach(Worker::startHeavy);
        simulation.runFor(ofMillis(500));
        assertThat(on(0)).hasSize(2).isSubsetOf(heavy);

        simulation.runFor(ofSeconds(5));
        assertThat(moves()).isEqualTo(2);
    }

    @SimulationTest(seeds = 3)
    void aConnectionThatFillsItsLoopKeepsItAndTheLightOnesLeave(Simulation in) throws Exception {
        serve(in, group -> group.rebalance(true), 8);
        workers.getFirst().startHeavy();
        workers.subList(1, 8).forEach(Worker::startLight);
        simulation.runFor(ofMillis(500));
        assertThat(on(0)).containsExactly(workers.getFirst());

        simulation.runFor(ofSeconds(5));
        assertThat(moves()).isEqualTo(3);
    }

    @SimulationTest(seeds = 3)
    void anEvenLoadMovesNothing(Simulation in) throws Exception {
        serve(in, group -> group.rebalance(true), 8);
        workers.forEach(Worker::startHeavy);
        simulation.runFor(ofSeconds(5));
        assertThat(moves()).isZero();
    }

    @SimulationTest(seeds = 3)
    void burstsMoveNothingAndAnIdleGroupKeepsNoTimer(Simulation in) throws Exception {
        serve(in, group -> group.rebalance(true), 8);
        for (int bursts = 0; bursts < 10; bursts++) {
            on(0).forEach(Worker::startHeavy);
            simulation.runFor(ofMillis(150));
            workers.forEach(Worker::stop);
            simulation.runFor(ofMillis(330));
        }
        assertThat(moves()).isZero();
        assertThat(loops).allMatch(loop -> loop.stats().pendingTimers() == 0);
    }

    @SimulationTest(seeds = 1)
    void aGroupThatWasNotAskedToMovesNothing(Simulation in) throws Exception {
        serve(in, group -> group, 8);
        on(0).forEach(Worker::startHeavy);
        simulation.runFor(ofSeconds(2));
        assertThat(moves()).isZero();
    }

    @SimulationTest(seeds = 3)
    void othersGoInPlaceOfThoseThatDecline(Simulation in) throws Exception {
        serve(in, group -> group.rebalance(true), 8);
        List<Worker> heavy = on(0);
        List<Worker> stubborn = heavy.subList(0, 2);
        stubborn.forEach(worker -> worker.declines = true);
        heavy.forEach(Worker::startHeavy);
        simulation.runFor(ofSeconds(5));
        assertThat(on(0)).isEqualTo(stubborn);
        assertThat(stubborn).allMatch(worker -> worker.refusals <= 2);
    }

    @SimulationTest(seeds = 3)
    void aLoadThatFollowsEveryMoveIsMovedLessAndLessOften(Simulation in) throws Exception {
        serve(in, group -> group.rebalance(true), 3);
        for (int looks = 0; looks < 300; looks++) {
            workers.forEach(Worker::stop);
            simulation.runFor(ofMillis(10));
            // Only the connections that share a loop are busy, so no move helps.
            (on(0).size() > 1 ? on(0) : on(1)).forEach(Worker::startHeavy);
            simulation.runFor(ofMillis(90));
        }
        // With rests of 1, 2, 4, 8 and 16 s, a connection has time for five moves in these 30 s.
        assertThat(moves()).isGreaterThan(3);
        assertThat(workers).allMatch(worker -> worker.moves <= 5);
    }

    @SimulationTest(seeds = 3)
    void aQuietGroupShrinksAndSpreadsAgainUnderLoad(Simulation in) throws Exception {
        serve(in, group -> group.threads(4).shrinkAfter(ofSeconds(10)), 8);
        for (int days = 0; days < 2; days++) {
            workers.forEach(Worker::startLight);
            simulation.runFor(ofSeconds(9));
            assertThat(on(0)).hasSizeLessThan(workers.size());
            simulation.runFor(ofSeconds(3));
            assertThat(on(0)).isEqualTo(workers);
            assertThat(connect().served.loop()).isSameAs(loops.getFirst());
            assertThat(connect().served.loop()).isSameAs(loops.getFirst());
            assertThat(loops.subList(1, 4)).allMatch(loop -> loop.stats().pendingTimers() == 0);

            workers.forEach(Worker::stop);
            simulation.runFor(ofMillis(100));
            workers.forEach(Worker::startHeavy);
            simulation.runFor(ofSeconds(1));
            assertThat(on(0)).hasSizeLessThanOrEqualTo(workers.size() / 2 + 1);
            workers.forEach(Worker::stop);
            simulation.runFor(ofMillis(100));
        }
    }

    @SimulationTest(seeds = 3)
    void idleConnectionsGatherToo(Simulation in) throws Exception {
        serve(in, group -> group.threads(4).shrinkAfter(ofSeconds(10)), 8);
        simulation.runFor(ofSeconds(12));
        assertThat(on(0)).isEqualTo(workers);
        assertThat(loops).allMatch(loop -> loop.stats().pendingTimers() == 0);
    }
}
