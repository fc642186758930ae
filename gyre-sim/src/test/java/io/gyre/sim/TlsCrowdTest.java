package io.gyre.sim;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.tls.Tls;
import io.gyre.tls.TlsClient;
import io.gyre.tls.TlsServer;
import io.gyre.tls.TlsSession;
import io.gyre.tls.testing.TestAuthority;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SNIMatcher;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.StandardConstants;
import org.junit.jupiter.api.BeforeEach;

/** How a TLS server shares out its handshakes, and whom it blames for a delay. */
class TlsCrowdTest {
    private static final int PORT = 443;
    private static final TestAuthority AUTHORITY = new TestAuthority();

    private final TlsClient client = TlsClient.builder(AUTHORITY.trust())
            .handshakeTimeout(Duration.ofHours(1))
            .build();
    private final List<LoopFuture<TlsSession>> served = new ArrayList<>();
    private Simulation simulation;
    private Host app;
    private Host web;
    private int engines;

    @BeforeEach
    void createHosts(Simulation given) {
        simulation = given;
        simulation.faults().none();
        app = simulation.host("app");
        web = simulation.host("web");
    }

    private void serve(int maxHandshakes) throws Exception {
        serve(TlsServer.builder(AUTHORITY.issue("web").identity()).maxHandshakes(maxHandshakes));
    }

    private void serve(TlsServer.Builder builder) throws Exception {
        TlsServer tls = builder.build();
        new ServerBootstrap()
                .group(web.newGroup(EventLoopGroup.builder().threads(1)))
                .childPipeline(pipeline -> {
                    Channel<Buffer> channel = pipeline.add(tls.newStage()).handle(Channel::write);
                    channel.loop().execute(() -> served.add(Tls.handshake(channel)));
                    return channel;
                })
                .bind(PORT)
                .sync();
    }

    private LoopFuture<TlsSession> shakeHands() throws Exception {
        return Tls.handshake(new Bootstrap()
                .group(app.group())
                .pipeline(pipeline -> pipeline.add(client.newStage("web", PORT)).handle(Channel::write))
                .connect("web", PORT)
                .sync());
    }

    private Channel<Buffer> connect() throws Exception {
        return new Bootstrap()
                .group(app.group())
                .pipeline(pipeline -> pipeline.handle((_, input) -> input.clear()))
                .connect("web", PORT)
                .sync();
    }

    /** Connects peers that send a hello and nothing more. */
    private List<Channel<Buffer>> stall(int count) throws Exception {
        Bytes hello = hello();
        List<Channel<Buffer>> crowd = new ArrayList<>();
        while (crowd.size() < count) {
            crowd.add(connect());
            crowd.getLast().write(new Buffer().write(hello));
        }
        simulation.runFor(ofMillis(100));
        return crowd;
    }

    private static Bytes hello() throws Exception {
        SSLEngine engine = AUTHORITY.sslContext().createSSLEngine("web.test", PORT);
        engine.setUseClientMode(true);
        ByteBuffer record = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
        engine.wrap(ByteBuffer.allocate(0), record);
        return new Buffer().write(record.flip()).readBytes();
    }

    @SimulationTest(seeds = 1)
    void peersThatLeaveWhileTheyWaitCostNoEngine() throws Exception {
        // Each engine asks the matcher once, as it reads its hello.
        var counter = new SNIMatcher(StandardConstants.SNI_HOST_NAME) {
            @Override
            public boolean matches(SNIServerName name) {
                engines++;
                return true;
            }
        };
        serve(TlsServer.builder(AUTHORITY.issue("web").identity())
                .maxHandshakes(3)
                .parameters(parameters -> parameters.setSNIMatchers(List.of(counter))));
        List<Channel<Buffer>> crowd = stall(30);
        assertThat(engines).isEqualTo(3);

        crowd.subList(3, 15).forEach(Channel::abort);
        crowd.subList(15, 30).forEach(Channel::shutdownOutput);
        simulation.runFor(ofMillis(100));
        crowd.subList(0, 3).forEach(Channel::abort);
        shakeHands().sync();
        assertThat(engines).isEqualTo(4);
    }

    @SimulationTest(seeds = 1)
    void aStalledCrowdDoesNotLockOutAnHonestClient() throws Exception {
        serve(2);
        stall(100);
        Duration start = simulation.elapsed();
        shakeHands().sync();
        assertThat(simulation.elapsed().minus(start)).isLessThan(ofSeconds(3));
        assertThat(served.getFirst().cause())
                .isInstanceOf(SocketTimeoutException.class)
                .hasMessageContaining("maxHandshakes = 2");
    }

    @SimulationTest(seeds = 1)
    void aSlowPeerKeepsItsPlaceWhileNobodyWaits() throws Exception {
        serve(2);
        stall(2);
        simulation.runFor(ofSeconds(9));
        assertThat(served).hasSize(2).noneMatch(LoopFuture::isDone);
        simulation.runFor(ofSeconds(2));
        assertThat(served).allSatisfy(each -> assertThat(each.cause()).hasMessageContaining("handshakeTimeout"));
    }

    @SimulationTest(seeds = 1)
    void waitingToBeAdmittedIsNotThePeersFault() throws Exception {
        serve(1);
        stall(20);
        LoopFuture<TlsSession> honest = shakeHands();
        stall(20);
        honest.sync();
        assertThat(simulation.elapsed()).isGreaterThan(ofSeconds(10));
    }

    @SimulationTest(seeds = 1)
    void slowWorkOnThisSideIsNotThePeersFault() throws Exception {
        serve(1);
        simulation.faults().blockingTime(ofSeconds(11), ofSeconds(11));
        Channel<Buffer> peer = stall(1).getFirst();
        simulation.runFor(ofSeconds(20));
        assertThat(served.getFirst().isDone()).isFalse();
        peer.closeFuture().sync();
        assertThat(served.getFirst().cause()).hasMessageContaining("handshakeTimeout");
    }

    @SimulationTest(seeds = 1)
    void keyManagersThatHangAreCutAndDoNotKeepOthersFromStarting() throws Exception {
        serve(TlsServer.builder(AUTHORITY.issue("web").sslContext()));
        simulation.faults().blockingTime(ofSeconds(60), ofSeconds(60));
        stall(40);
        simulation.faults().blockingTime(Duration.ZERO, Duration.ZERO);
        Duration start = simulation.elapsed();
        shakeHands().sync();
        assertThat(simulation.elapsed().minus(start)).isLessThan(ofSeconds(2));

        simulation.runFor(ofSeconds(10));
        assertThat(served.getFirst().cause())
                .isInstanceOf(SocketTimeoutException.class)
                .hasMessageContainingAll("handshakeTimeout", "key manager");
    }

    @SimulationTest(seeds = 1)
    void aStallOfThisSideAtAnyMomentIsNotThePeersFault() throws Exception {
        serve(1);
        simulation.faults().latency(ofMillis(100), Duration.ZERO);
        for (int millis = 0; millis <= 500; millis += 50) {
            LoopFuture<TlsSession> handshake = shakeHands();
            simulation.runFor(ofMillis(millis));
            web.stall(ofSeconds(60));
            handshake.sync();
            simulation.runFor(ofSeconds(61));
        }
        assertThat(served).hasSize(11).allMatch(LoopFuture::isSuccess);
    }

    @SimulationTest(seeds = 1)
    void aCrowdOfHonestClientsIsServedWhole() throws Exception {
        serve(2);
        List<LoopFuture<TlsSession>> all = new ArrayList<>();
        while (all.size() < 20) {
            all.add(shakeHands());
        }
        simulation.runUntil("every handshake", () -> served.stream().allMatch(LoopFuture::isDone));
        assertThat(all).allMatch(LoopFuture::isSuccess);
        assertThat(served).hasSize(20).allMatch(LoopFuture::isSuccess);
    }

    @SimulationTest(seeds = 1)
    void aPeerThatTricklesRecordsStillMeetsTheTimeout() throws Exception {
        serve(1);
        Channel<Buffer> peer = connect();
        Buffer message = new Buffer().write(hello());
        message.skip(5);
        while (peer.isOpen()) {
            peer.write(new Buffer().write(new byte[] {22, 3, 3, 0, 1}).write(message, 1));
            simulation.runFor(ofMillis(300));
        }
        assertThat(served.getFirst().cause()).hasMessageContaining("handshakeTimeout");
        assertThat(simulation.elapsed()).isBetween(ofSeconds(10), ofSeconds(11));
        assertThat(engines).isZero();
    }

    @SimulationTest(seeds = 1)
    void aHelloInManyRecordsIsAnswered() throws Exception {
        serve(1);
        Buffer answer = new Buffer();
        Channel<Buffer> peer = new Bootstrap()
                .group(app.group())
                .pipeline(pipeline -> pipeline.handle((_, input) -> answer.write(input)))
                .connect("web", PORT)
                .sync();
        Buffer message = new Buffer().write(hello());
        message.skip(5);
        while (!message.isEmpty()) {
            peer.write(new Buffer().write(new byte[] {22, 3, 3, 0, 1}).write(message, 1));
        }
        simulation.runUntil("an answer", () -> answer.size() > 5);
        assertThat(List.of(answer.getByte(0), answer.getByte(5))).containsExactly((byte) 22, (byte) 2);
    }

    @SimulationTest(seeds = 1)
    void anOversizedHelloIsRefusedAtItsHeader() throws Exception {
        serve(1);
        Channel<Buffer> peer = connect();
        peer.write(new Buffer().write(new byte[] {22, 3, 3, 0, 4, 1, 1, 0, 1}));
        peer.closeFuture().sync();
        assertThat(served.getFirst().cause()).hasMessageContaining("65537 bytes");
    }

    @SimulationTest(seeds = 1)
    void anEndlessStreamOfRecordsIsRefused() throws Exception {
        serve(1);
        Channel<Buffer> peer = connect();
        for (int count = 0; count < 2000; count++) {
            peer.write(new Buffer().write(new byte[] {22, 3, 3, 0, 0}));
        }
        peer.closeFuture().sync();
        assertThat(served.getFirst().cause()).hasMessageContaining("more than 1024 records");
    }
}
