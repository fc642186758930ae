package io.gyre.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Initializer;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.Stage;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.internal.LoopCore;
import io.gyre.tls.Tls;
import io.gyre.tls.TlsClient;
import io.gyre.tls.TlsServer;
import io.gyre.tls.testing.TestAuthority;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** What a connection weighs, and who is closed when a group of three loops reaches its memory limit. */
class MemoryLimitTest {
    private static final int KIB = 1024;
    private static final int LIMIT = 2048 * KIB;

    /** Both ends of a connection. The peer gathers what it is sent. */
    private record Link<W>(Channel<Buffer> peer, Channel<W> served, Buffer replies) {
        void send(String text) {
            peer.write(new Buffer().write(Bytes.of(text)));
        }

        boolean isOpen() {
            return served.isOpen();
        }
    }

    private Simulation simulation;
    private Host app;
    private EventLoopGroup group;
    private MemoryBudget budget;

    @BeforeEach
    void createHosts(Simulation given) {
        simulation = given;
        simulation.faults().none().shortReads(0.2).lateCompletions(0.3).socketBuffers(64 * KIB);
        simulation.faults().latency(ofMillis(1), ofMillis(1)).loopLag(ofMillis(2));
        simulation.failOnExceptions(LimitExceededException.class);
        app = simulation.host("app");
        group = simulation
                .host("web")
                .newGroup(EventLoopGroup.builder().threads(3).maxBufferBytes(LIMIT));
        budget = LoopCore.of(group.next()).pool().budget();
    }

    @AfterEach
    void allTheMemoryComesBack() {
        assertThat(budget.allocated()).isZero();
    }

    private <W> List<Link<W>> connect(int count, Initializer<Buffer, Buffer, W> pipeline) throws Exception {
        List<Channel<W>> served = new ArrayList<>();
        Server server = new ServerBootstrap()
                .group(group)
                .childPipeline(start -> {
                    served.add(pipeline.build(start));
                    return served.getLast();
                })
                .bind(0)
                .sync();
        List<Link<W>> links = new ArrayList<>();
        while (links.size() < count) {
            Buffer replies = new Buffer();
            Channel<Buffer> peer = new Bootstrap()
                    .group(app.group())
                    .pipeline(start -> start.handle((_, input) -> replies.write(input)))
                    .connect("web", server.port())
                    .sync();
            simulation.runUntil("the accept", () -> served.size() > links.size());
            links.add(new Link<>(peer, served.getLast(), replies));
        }
        return links;
    }

    private List<Link<String>> lineEchoes(int count) throws Exception {
        return connect(count, pipeline -> pipeline.add(Codecs.lines()).handle(Channel::write));
    }

    /** Connections whose peers never read. */
    private <W> List<Link<W>> stuck(int count, Initializer<Buffer, Buffer, W> pipeline) throws Exception {
        List<Link<W>> links = connect(count, pipeline);
        links.forEach(link -> link.peer.pause());
        settle();
        return links;
    }

    /** Honest clients, each in the middle of a short line. */
    private List<Link<String>> smallHolders() throws Exception {
        List<Link<String>> small = lineEchoes(9);
        small.forEach(link -> link.send("he"));
        settle();
        return small;
    }

    private void expectServedAtOnce(List<Link<String>> small) {
        small.forEach(link -> link.send("llo\n"));
        simulation.runFor(ofMillis(50));
        assertThat(small)
                .allSatisfy(link -> assertThat(link.replies.readBytes()).isEqualTo(Bytes.of("hello\n")));
    }

    private void expectShedToTheLimit(List<? extends Link<?>> crowd) {
        assertThat(crowd).anyMatch(Link::isOpen).anyMatch(link -> !link.isOpen());
        assertThat(budget.allocated()).isLessThanOrEqualTo(LIMIT);
        assertThat(budget.peak()).isLessThanOrEqualTo(LIMIT + LIMIT / 4);
    }

    private void settle() {
        simulation.runFor(ofMillis(500));
    }

    @SimulationTest(seeds = 5)
    void whatAHandlerDeclaresCountsUntilItIsReplacedOrTheChannelCloses() throws Exception {
        List<Link<String>> small = smallHolders();
        Channel<String> keeper = lineEchoes(1).getFirst().served;
        keeper.setRetainedBytes(LIMIT / 2);
        settle();
        long withHalf = budget.allocated();
        keeper.setRetainedBytes(0);
        settle();
        assertThat(withHalf - budget.allocated()).isEqualTo(LIMIT / 2);

        keeper.setRetainedBytes(LIMIT + 1);
        settle();
        assertThat(keeper.closeFuture().cause()).hasMessageContaining("maxBufferBytes");
        keeper.setRetainedBytes(LIMIT);
        expectServedAtOnce(small);
    }

    @SimulationTest(seeds = 10)
    void aCrowdOfAnySizesIsShedAndTheRestLoseNoByte() throws Exception {
        List<Link<String>> small = smallHolders();
        List<Link<String>> crowd = lineEchoes(200);
        List<String> lines = new ArrayList<>();
        for (Link<String> link : crowd) {
            lines.add((lines.size() + ",").repeat(simulation.random().nextInt(1000, 16_000)));
            link.send(lines.getLast());
        }
        simulation.runFor(ofMillis(simulation.random().nextInt(10)));
        expectServedAtOnce(small);
        settle();
        expectShedToTheLimit(crowd);

        int last = crowd.size() - 1;
        for (int i = last; i >= 0; i--) {
            Link<String> link = crowd.get(i);
            link.send("\n");
            simulation.runFor(ofMillis(100));
            assertThat(!link.isOpen() || link.replies.readBytes().equals(Bytes.of(lines.get(i) + "\n")))
                    .isTrue();
        }
    }

    @SimulationTest(seeds = 5)
    void theHeaviestGoFirstWhicheverLoopTheyAreOnAndNoMoreThanItTakes() throws Exception {
        List<Link<String>> links = lineEchoes(60);
        List<Link<String>> heavy = links.stream()
                .filter(link -> link.served.loop() == links.getFirst().served.loop())
                .limit(4)
                .toList();
        List<Link<String>> light = links.stream()
                .filter(link -> link.served.loop() != links.getFirst().served.loop())
                .toList();
        heavy.forEach(link -> link.send("x".repeat(256 * KIB)));
        settle();
        for (Link<String> link : light) {
            link.send("x".repeat(30 * KIB));
            simulation.runFor(ofMillis(20));
        }
        settle();

        assertThat(light).hasSize(40).allMatch(Link::isOpen);
        assertThat(heavy).filteredOn(Link::isOpen).hasSizeBetween(1, 3);
    }

    @SimulationTest(seeds = 1)
    void sparseSlabsNeitherMultiplyTheLimitNorCloseAnybody() throws Exception {
        simulation.faults().none();
        // With one loop the slabs are larger.
        group = simulation
                .host("web")
                .newGroup(EventLoopGroup.builder().threads(1).maxBufferBytes(LIMIT));
        budget = LoopCore.of(group.next()).pool().budget();
        List<Link<String>> all = lineEchoes(1700);
        List<Link<String>> idle = new ArrayList<>(all);
        for (int size = 512; size <= 2048; size *= 2) {
            // Nearly half of the limit is filled in one size, and then somebody keeps a place in each slab.
            List<Link<String>> wave = List.copyOf(idle.subList(0, LIMIT * 2 / 5 / size));
            for (Link<String> link : wave) {
                link.send("x".repeat(size));
                simulation.runFor(ofMillis(1));
            }
            for (int i = 0; i < wave.size(); i++) {
                if (i % 7 == 0) {
                    idle.remove(wave.get(i));
                } else {
                    wave.get(i).send("\n");
                    simulation.runFor(ofMillis(1));
                }
            }
        }

        assertThat(all.stream().filter(Link::isOpen).count()).isEqualTo(all.size());
        assertThat(budget.peak()).isLessThanOrEqualTo(LIMIT + LIMIT / 4);
    }

    @SimulationTest(seeds = 3)
    void smallHoldersDoNotPayForAnExemptChannel() throws Exception {
        List<Link<String>> small = smallHolders();
        Link<Buffer> hog = stuck(1, pipeline -> pipeline.handle(Channel::write)).getFirst();
        hog.served.setExemptFromMemoryLimit(true);
        hog.served.write(new Buffer().write(Bytes.copyOf(new byte[2 * LIMIT])));
        settle();

        assertThat(budget.isExceeded()).isTrue();
        assertThat(hog.isOpen()).isTrue();
        expectServedAtOnce(small);
    }

    @SimulationTest(seeds = 1)
    void aTlsPeerStalledInMidRecordWeighsItsRecord() throws Exception {
        List<Link<String>> small = smallHolders();
        var authority = new TestAuthority();
        TlsServer server = TlsServer.builder(authority.issue("web").identity()).build();
        TlsClient client = TlsClient.builder(authority.trust()).build();
        List<Link<Buffer>> crowd =
                connect(12, pipeline -> pipeline.add(server.newStage()).handle(Channel::write));
        List<Withholding> gates = new ArrayList<>();
        List<Channel<Buffer>> secure = new ArrayList<>();
        for (Link<Buffer> link : crowd) {
            gates.add(new Withholding());
            secure.add(app.group()
                    .submit(() -> link.peer.upgrade(pipeline -> pipeline.add(gates.getLast())
                            .add(client.newStage("web", 443))
                            .handle(Channel::write)))
                    .sync());
            Tls.handshake(secure.getLast()).sync();
        }
        settle();
        gates.forEach(gate -> gate.withholds = true);
        secure.forEach(channel -> channel.write(new Buffer().write(new byte[16_000])));
        settle();

        // Each of these holds half as much as a stalled record.
        List<Link<String>> lighter = lineEchoes(270);
        for (int i = 0; i < lighter.size() && crowd.stream().allMatch(Link::isOpen); i++) {
            lighter.get(i).send("x".repeat(8000));
            simulation.runFor(ofMillis(20));
        }
        assertThat(crowd).anyMatch(link -> !link.isOpen());
        assertThat(lighter).allMatch(Link::isOpen);
        expectServedAtOnce(small);
    }

    @SimulationTest(seeds = 3)
    void messagesThatWaitBehindAPauseCount() throws Exception {
        List<Link<String>> small = smallHolders();
        List<Link<Buffer>> crowd =
                connect(60, pipeline -> pipeline.add(new Expanding()).handle((channel, _) -> channel.pause()));
        crowd.forEach(link -> link.send("x".repeat(64)));
        settle();

        expectShedToTheLimit(crowd);
        expectServedAtOnce(small);
    }

    @SimulationTest(seeds = 3)
    void writesThatAStageHoldsCount() throws Exception {
        List<Link<String>> small = smallHolders();
        List<Link<Buffer>> crowd =
                connect(60, pipeline -> pipeline.add(new Hoarding()).handle(Channel::write));
        crowd.forEach(link -> link.send("x".repeat(60 * KIB)));
        settle();

        expectShedToTheLimit(crowd);
        expectServedAtOnce(small);
    }

    @SimulationTest(seeds = 3)
    void writesThatWaitBehindAFileCount(@TempDir Path directory) throws Exception {
        List<Link<String>> small = smallHolders();
        Path file = Files.write(directory.resolve("large"), new byte[LIMIT]);
        List<Link<Buffer>> crowd =
                stuck(3, pipeline -> pipeline.add(new Withholding()).handle(Channel::write));
        crowd.forEach(link -> link.served.sendFile(file, 0, LIMIT));
        settle();
        for (int i = 0; i < 100; i++) {
            crowd.forEach(link -> link.served.write(new Buffer().write(new byte[8 * KIB])));
            simulation.runFor(ofMillis(10));
        }

        expectShedToTheLimit(crowd);
        expectServedAtOnce(small);
    }

    @SimulationTest(seeds = 3)
    void aSharedValueIsSplitAmongItsQueues() throws Exception {
        List<Link<Buffer>> audience = stuck(4, pipeline -> pipeline.handle(Channel::write));
        Bytes shared = Bytes.copyOf(new byte[1024 * KIB]);
        audience.forEach(link -> link.served.write(new Buffer().write(shared)));
        settle();
        Link<String> heavy = lineEchoes(1).getFirst();
        heavy.send("x".repeat(900 * KIB));
        simulation.runFor(ofSeconds(1));

        assertThat(heavy.isOpen()).isFalse();
        assertThat(audience).allMatch(Link::isOpen);
    }

    @SimulationTest(seeds = 1)
    void theReferencesToASharedValueCountToo() throws Exception {
        List<Link<Buffer>> audience = stuck(6, pipeline -> pipeline.handle(Channel::write));
        Bytes shared = Bytes.copyOf(new byte[4 * KIB]);
        for (int i = 0; i < 30; i++) {
            for (int j = 0; j < 100; j++) {
                audience.forEach(link -> link.served.write(new Buffer().write(shared)));
            }
            simulation.runFor(ofMillis(10));
        }

        expectShedToTheLimit(audience);
    }

    /** Passes bytes on, until it is told to drop the last byte of each write. */
    private static final class Withholding implements ByteFilter {
        private boolean withholds;

        @Override
        public void onMessage(StageContext<Buffer, Buffer> context, Buffer input) {
            context.deliver(input);
        }

        @Override
        public void onWrite(StageContext<Buffer, Buffer> context, Buffer output) {
            context.write(withholds ? new Buffer().write(output, output.size() - 1) : output);
            output.clear();
        }
    }

    /** Makes a large message of each byte, as a decompressor might. */
    private static final class Expanding implements Stage<Buffer, Bytes, Buffer, Buffer> {
        @Override
        public void onMessage(StageContext<Bytes, Buffer> context, Buffer input) {
            for (; !input.isEmpty(); input.skip(1)) {
                context.deliver(Bytes.copyOf(new byte[KIB]));
            }
        }

        @Override
        public void onWrite(StageContext<Bytes, Buffer> context, Buffer output) {
            context.write(output);
        }
    }

    /** Keeps every write on the heap, as a stage that waits for credit from its peer would. */
    private static final class Hoarding implements Stage<Buffer, Buffer, Buffer, Buffer> {
        private final Buffer kept = new Buffer();

        @Override
        public void onMessage(StageContext<Buffer, Buffer> context, Buffer input) {
            context.deliver(input);
        }

        @Override
        public void onWrite(StageContext<Buffer, Buffer> context, Buffer output) {
            context.hold(output.size());
            kept.write(output);
        }
    }
}
