package io.gyre.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs one exchange again and again, and each time the next of its calls into the driver or into user code throws. That
 * must cost the one connection and nothing else.
 */
class ThrowAtEveryEntryTest {
    private static final int PORT = 1;
    private static final Duration STEP = Duration.ofMillis(100);
    private static final Logger LOG = Logger.getLogger("io.gyre");

    /** Entries whose failure is logged and closes nothing: the connection is over, or is not involved. */
    private static final Set<String> HARMLESS = Set.of("listener", "onRemove", "onDiscard", "onClose", "stage onClose");

    private static Path file;

    enum Ending {
        PEER_ENDS,
        HALF_CLOSE,
        CLOSE_TO_A_SLOW_PEER,
        RESET,
        ABORT,
        BAD_INPUT,
        SHUTDOWN
    }

    record Plot(boolean accepted, Ending ending, long seed) {}

    @BeforeAll
    static void prepare(@TempDir Path directory) throws IOException {
        file = Files.writeString(directory.resolve("text"), Victim.FILE_LINE);
        LOG.setUseParentHandlers(false);
    }

    @AfterAll
    static void logAgain() {
        LOG.setUseParentHandlers(true);
    }

    static Stream<Plot> plots() {
        long first = Long.getLong("gyre.sim.seed", 1);
        List<Plot> plots = new ArrayList<>();
        for (long round = 0; round < Long.getLong("gyre.sim.seeds", 1); round++) {
            for (Ending ending : Ending.values()) {
                plots.add(new Plot(true, ending, first + plots.size()));
                plots.add(new Plot(false, ending, first + plots.size()));
            }
        }
        return plots.stream();
    }

    @ParameterizedTest
    @MethodSource("plots")
    void itCostsThatConnectionAlone(Plot plot) {
        Run whole = new Run(plot, -1, null).run();
        List<String> entries = whole.wire.passed;
        List<String> failures = new ArrayList<>();
        // Every exchange is the same up to its ending, so one of them is enough for that part.
        int first = plot.ending == Ending.PEER_ENDS ? 0 : whole.entriesBeforeEnding;
        for (int index = first; index < entries.size(); index++) {
            for (Throwable error : List.of(new IllegalStateException("injected"), new OutOfMemoryError("injected"))) {
                try {
                    new Run(plot, index, error).run().checkAgainst(whole, entries.get(index));
                } catch (AssertionError e) {
                    String where = error + " at entry " + index + ", " + entries.get(index);
                    // One trace is enough to start from.
                    String message = e.getMessage();
                    failures.add(where + ": "
                            + (failures.isEmpty()
                                    ? message
                                    : message.strip().lines().findFirst().orElse("")));
                }
            }
        }
        assertThat(failures).withFailMessage(() -> String.join("\n", failures)).isEmpty();
    }

    @Test
    void theExchangesReachEveryEntry() {
        Set<String> reached = new TreeSet<>();
        plots().forEach(plot -> reached.addAll(new Run(plot, -1, null).run().wire.passed));
        assertThat(reached)
                .contains("openStream", "connect", "accept", "attach", "localAddress", "remoteAddress", "setOption")
                .contains("getOption", "setReading", "send", "sendNow", "openFile", "sendFile", "shutdownOutput")
                .contains(
                        "receive",
                        "check",
                        "undeliveredBytes",
                        "initializer",
                        "decoder",
                        "encoder",
                        "timer",
                        "listener")
                .contains("onOpen", "onMessage", "onWritable", "onEvent", "onTimeout", "onEndOfInput", "onError")
                .contains("onShutdown", "onClose", "stage onOpen", "stage onMessage", "stage onWrite", "stage onFlush")
                .contains("stage onEvent", "stage onEndOfInput", "stage onShutdownOutput", "stage onCloseRequest")
                .contains("stage timer", "stage onRemove", "stage onClose", "stage onShutdown")
                .contains("onRemove", "onDiscard");
    }

    /** One exchange between the victim and its peer, while a bystander on the victim's loop talks to an echo server. */
    private static final class Run implements Handler<Buffer, Buffer> {
        private final Plot plot;
        private final Tripwire wire;
        private final Victim victim;
        private final Lines bystander = new Lines();
        private final List<Throwable> reported = new ArrayList<>();
        private final StringBuilder heardByPeer = new StringBuilder();
        private Simulation simulation;
        private EventLoopGroup group;
        private Host far;
        private Server server;
        private LoopFuture<?> connect;
        private Channel<Buffer> peer;
        private int pings;
        private int entriesBeforeEnding;

        Run(Plot plot, int fatalIndex, Throwable error) {
            this.plot = plot;
            wire = new Tripwire(fatalIndex, error);
            victim = new Victim(wire, file);
        }

        Run run() {
            Simulation.run(plot.seed, given -> {
                setUp(given);
                wire.setArmed(true);
                connect();
                step();
                for (char command : Victim.COMMANDS.toCharArray()) {
                    send(command);
                }
                entriesBeforeEnding = wire.passed.size();
                end();
                simulation.runFor(Duration.ofMinutes(2));
                wire.setArmed(false);
                checkWhatIsLeft();
            });
            return this;
        }

        private void setUp(Simulation given) throws Exception {
            simulation = given;
            simulation.faults().none().socketBuffers(2048);
            simulation.faults().lateCompletions(plot.seed % 3 / 2.0).hiddenDelivery(plot.seed % 5 == 0 ? 1 : 0);
            simulation.world.failsRun = cause -> {
                reported.add(cause);
                return cause instanceof AssertionError;
            };
            Machine near = simulation.host("near").machine();
            group = near.newGroup(EventLoopGroup.builder().threads(1), ThrowingNetwork.around(near, wire));
            far = simulation.host("far");
            Lines.echo(far.group());
            bystander.connect(new Bootstrap().group(group), "far").sync();
            var bootstrap = new ServerBootstrap().group(plot.accepted ? group : far.group());
            server = (plot.accepted
                            ? bootstrap.childPipeline(this::victimOrProbe)
                            : bootstrap.childPipeline(this::peer))
                    .bind(PORT)
                    .sync();
        }

        private Channel<String> victimOrProbe(Pipeline<Buffer, Buffer> pipeline) {
            return (wire.isArmed() ? victim : new Victim(wire, file)).build(pipeline);
        }

        private Channel<Buffer> peer(Pipeline<Buffer, Buffer> pipeline) {
            peer = pipeline.handle(this);
            return peer;
        }

        @Override
        public void onMessage(Channel<Buffer> channel, Buffer bytes) {
            heardByPeer.append(new String(bytes.readBytes().toByteArray(), UTF_8));
        }

        private void connect() {
            connect = plot.accepted
                    ? new Bootstrap().group(far.group()).pipeline(this::peer).connect("near", PORT)
                    : new Bootstrap().group(group).pipeline(this::victimOrProbe).connect("far", PORT);
        }

        private void send(char command) {
            if (peer != null) {
                peer.write(new Buffer().write(Bytes.of(String.valueOf(command))));
            }
            step();
        }

        private void step() {
            bystander.channel.write("ping " + pings++);
            simulation.runFor(STEP);
        }

        private void end() {
            if (plot.ending == Ending.SHUTDOWN) {
                var _ = group.shutdownGracefully();
            }
            if (peer == null) {
                return;
            }
            switch (plot.ending) {
                case PEER_ENDS -> peer.shutdownOutput();
                case HALF_CLOSE -> send('s');
                case CLOSE_TO_A_SLOW_PEER -> {
                    peer.pause();
                    peer.loop().schedule(peer::resume, Duration.ofSeconds(5));
                    send('c');
                }
                case RESET -> {
                    peer.pause();
                    send('b');
                    peer.abort();
                }
                case ABORT -> {
                    if (victim.channel != null) {
                        victim.channel.write("discarded");
                        victim.channel.abort();
                    }
                }
                case BAD_INPUT -> send('?');
                case SHUTDOWN -> {}
            }
        }

        private void checkWhatIsLeft() {
            EventLoop loop = group.next();
            assertThat(bystander.received).as("the bystander's echoes").hasSize(pings);
            assertThat(bystander.cause).as("the bystander's cause").isNull();
            assertThat(connect.isDone()).as("the connect is over").isTrue();
            assertThat(victim.futures).as("the victim's futures").allMatch(LoopFuture::isDone);
            assertThat(victim.closes).as("the victim's onClose").hasSize(victim.channel == null ? 0 : 1);
            assertThat(victim.openStages).as("the stages with no last callback").isZero();
            assertThat(peer == null || peer.closeFuture().isDone())
                    .as("the peer has closed")
                    .isTrue();
            assertThat(server.connections()).as("the server's connections").isZero();
            assertThat(loop.stats().usedBytes()).as("the memory in use").isZero();
            assertThat(loop.stats().pendingTimers()).as("the timers").isZero();
            if (plot.ending == Ending.SHUTDOWN) {
                assertThat(group.isTerminated()).as("the group has ended").isTrue();
                return;
            }
            assertThat(simulation.host("near").machine().sockets)
                    .as("the open sockets")
                    .hasSize(plot.accepted ? 2 : 1);
            assertThat(loop.stats().channels()).as("the channels").isEqualTo(1);
            checkServesAgain();
        }

        private void checkServesAgain() {
            int heard = heardByPeer.length();
            LoopFuture<?> first = connect;
            connect();
            step();
            send('e');
            assertThat(heardByPeer.substring(heard))
                    .as("a new connection's reply")
                    .isEqualTo("echo\n");
            assertThat(bystander.received).as("the bystander's echoes").hasSize(pings);
            heardByPeer.setLength(heard);
            connect = first;
        }

        void checkAgainst(Run whole, String entry) {
            assertThat(whole.heardByPeer.indexOf(heardByPeer.toString()))
                    .as("where what the peer heard is found in the whole")
                    .isZero();
            Throwable cause = victim.closes.isEmpty() ? connect.cause() : victim.closes.getFirst();
            assertThat(isInjected(cause) || reported.stream().anyMatch(this::isInjected))
                    .as("the error is a cause or is logged")
                    .isTrue();
            Throwable ownCause = whole.victim.closes.getFirst();
            if (HARMLESS.contains(entry)) {
                assertThat(String.valueOf(cause)).isEqualTo(String.valueOf(ownCause));
            } else if (victim.channel != null && !entry.startsWith("listening ")) {
                // A close keeps its first cause.
                assertThat(isInjected(cause)
                                || (ownCause != null && ownCause.getClass().isInstance(cause)))
                        .as("the victim closed with the error, and not with " + cause)
                        .isTrue();
            }
        }

        private boolean isInjected(Throwable cause) {
            return cause != null
                    && (cause == wire.error
                            || isInjected(cause.getCause())
                            || Stream.of(cause.getSuppressed()).anyMatch(this::isInjected));
        }
    }
}
