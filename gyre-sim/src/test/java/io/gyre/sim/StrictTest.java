package io.gyre.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Timeout;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class StrictTest {
    private final RuntimeException bug = new IllegalStateException("a bug");
    private final Handler<String, String> buggy = (_, _) -> {
        throw bug;
    };

    private static void send(Simulation simulation, String line, Handler<String, String> server) throws Exception {
        Lines.serve(simulation.host("db").group(), server);
        new Lines().connect(simulation.host("app"), "db").sync().write(line);
        simulation.runFor(Duration.ofMinutes(1));
    }

    private static Throwable failureOfStrict(Simulation.Body body) {
        return assertThatThrownBy(() -> Simulation.run(1, simulation -> {
                    simulation.failOnExceptions(SocketTimeoutException.class);
                    body.run(simulation);
                }))
                .isInstanceOf(SimulationFailure.class)
                .actual()
                .getCause();
    }

    @Test
    void aHandlersExceptionFailsOnlyAStrictRun() {
        Simulation.run(1, simulation -> send(simulation, "hello", buggy));
        assertThat(failureOfStrict(simulation -> send(simulation, "hello", buggy)))
                .isSameAs(bug);
    }

    @Test
    void anOnErrorThatSwallowsItDoesNotHideIt() {
        Handler<String, String> forgiving = new Handler<>() {
            @Override
            public void onMessage(Channel<String> channel, String line) {
                throw bug;
            }

            @Override
            public void onError(Channel<String> channel, Throwable error) {}
        };
        for (Handler<String, String> handler : List.of(forgiving, Channels.offload(forgiving))) {
            assertThat(failureOfStrict(simulation -> send(simulation, "hello", handler)))
                    .isSameAs(bug);
        }
    }

    @Test
    void aTasksExceptionAndAnExceededLimitCountToo() {
        assertThat(failureOfStrict(simulation -> {
                    simulation.host("db").group().execute(() -> {
                        throw bug;
                    });
                    simulation.runFor(Duration.ofSeconds(1));
                }))
                .isSameAs(bug);
        assertThat(failureOfStrict(simulation -> send(simulation, "x".repeat(2 << 20), new Lines())))
                .isInstanceOf(LimitExceededException.class);
    }

    @SimulationTest(seeds = 1)
    void anExpectedTypeIsAllowedWithItsSubtypes(Simulation simulation) throws Exception {
        simulation.failOnExceptions(IOException.class, RuntimeException.class);
        send(simulation, "hello", buggy);
        assertThat(simulation.trace()).anyMatch(line -> line.endsWith("IllegalStateException"));
    }

    @SimulationTest(seeds = 10)
    void resetsAndTimeoutsDoNotCount(Simulation simulation) throws Exception {
        simulation.failOnExceptions();
        Lines server = new Lines();
        send(simulation, "hello", server);
        if (simulation.seed() % 2 == 0) {
            simulation.resetConnections(simulation.host("app"), simulation.host("db"));
        } else {
            server.channel.setTimeout(Timeout.READ, Duration.ofSeconds(1));
        }
        assertThat(server.awaitClose(simulation)).isInstanceOf(IOException.class);
    }
}
