package io.gyre.tls;

import static io.gyre.contract.Rig.await;
import static io.gyre.tls.Pki.AUTHORITY;
import static io.gyre.tls.Pki.CLIENT;
import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.SERVER;
import static io.gyre.tls.Pki.TLS12;
import static io.gyre.tls.Pki.TLS13;
import static io.gyre.tls.Pki.VERSIONS;
import static io.gyre.tls.Pki.assertSays;
import static io.gyre.tls.Pki.dial;
import static io.gyre.tls.Pki.echo;
import static io.gyre.tls.Pki.expectSession;
import static io.gyre.tls.Pki.lines;
import static java.util.Objects.requireNonNullElse;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Limits;
import io.gyre.channel.Server;
import io.gyre.channel.StageContext;
import io.gyre.contract.OnEachTransport;
import io.gyre.contract.Peer;
import io.gyre.contract.Probe;
import io.gyre.contract.Probe.Life;
import io.gyre.contract.Rig;
import io.gyre.loop.EventLoop;
import io.gyre.tls.testing.TestAuthority;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLProtocolException;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;
import org.junit.jupiter.api.io.TempDir;

class TlsHandshakeTest {
    @OnEachTransport
    void writesBeforeTheHandshakeLeaveWithNoSecondFlush(Rig rig) throws Exception {
        for (String version : VERSIONS) {
            var listener = rig.listen();
            var probe = echo(rig);
            Channel<String> channel = dial(rig, CLIENT, "localhost", listener.getLocalAddress(), probe);
            var sent = channel.writeAndFlush("early");
            Rig.until("the write is counted", () -> channel.queuedBytes() >= 6);
            assertFalse(sent.isDone());
            assertNull(Tls.session(channel));

            TlsPeer.server(rig.accept(listener), LOCALHOST.sslContext(), version)
                    .expect("early\n");
            await(sent);
            TlsSession session = expectSession(probe);
            assertEquals(version, session.version());
            assertEquals(LOCALHOST.chain(), session.peerCertificates());
            assertSame(session, Tls.session(channel));
            assertSame(session, await(Tls.handshake(channel)));
        }
    }

    @OnEachTransport
    void aRejectedCertificateSendsAnAlertClosesAndFailsEarlyWrites(Rig rig) throws Exception {
        for (String version : VERSIONS) {
            var listener = rig.listen();
            var probe = echo(rig);
            Channel<String> channel = dial(rig, CLIENT, "localhost", listener.getLocalAddress(), probe);
            var sent = channel.writeAndFlush("secret");
            Peer tcp = rig.accept(listener);
            var peer = TlsPeer.server(tcp, AUTHORITY.issueExpired("localhost").sslContext(), version);

            SSLException refusal = assertThrows(SSLException.class, peer.socket()::startHandshake);
            // Under TLS 1.3 libssl sends this alert unencrypted, and the JDK's socket cannot read it. Gyre's servers
            // can, and EnginePairsTest checks what they get.
            if (!(version.equals(TLS13) && CLIENT.engine().name().equals("openssl"))) {
                assertSays("Received fatal alert: certificate_", refusal);
            }
            tcp.expectEnd();
            tcp.close();
            var cause = probe.expectFailure(SSLHandshakeException.class);
            assertSame(cause, assertThrows(SSLException.class, () -> await(sent)));
            assertSame(cause, Tls.handshake(channel).cause());
        }
        assertEquals(List.of(), rig.logged());
    }

    @OnEachTransport
    void aServerLearnsWhyItWasRejected(Rig rig) throws Exception {
        var server = echo(rig);
        var client = echo(rig);
        var address = rig.serve(lines(SERVER, server)).localAddress();
        dial(rig, TlsClient.of(new TestAuthority().trust()), "localhost", address, client);
        assertSays("PKIX", client.expectFailure(SSLHandshakeException.class));
        assertSays("Received fatal alert", server.expectFailure(SSLHandshakeException.class));
    }

    @OnEachTransport
    void clientsVerifyTheHostEvenWithAContextOfTheirOwn(Rig rig) throws Exception {
        var address = Pki.serveEcho(rig, SERVER).localAddress();
        for (TlsClient tls :
                List.of(CLIENT, TlsClient.builder(AUTHORITY.sslContext()).build())) {
            for (String host : List.of("LocalHost.", "127.0.0.1", "[::1]")) {
                var probe = echo(rig);
                dial(rig, tls, host, address, probe);
                assertEquals(
                        host.endsWith(".") ? "localhost" : null,
                        expectSession(probe).serverName());
            }
            for (String host : List.of("other.test", "127.0.0.2")) {
                var probe = echo(rig);
                dial(rig, tls, host, address, probe);
                assertSays(host, probe.expectFailure(SSLHandshakeException.class));
            }
        }
    }

    @OnEachTransport
    void aSilentPeerMeetsTheDeadline(Rig rig) throws Exception {
        var probe = echo(rig).whenOpen(channel -> channel.write("greeting"));
        var tls = TlsServer.builder(LOCALHOST.identity())
                .handshakeTimeout(Duration.ofMillis(20))
                .build();
        rig.connect(rig.serve(lines(tls, probe))).expectEnd();
        assertSays("handshakeTimeout", probe.expectFailure(SocketTimeoutException.class));
    }

    @OnEachTransport
    void plaintextAndOversizedRecordsAreRefusedAtOnce(Rig rig) throws Exception {
        for (byte[] input : List.of(Pki.utf8("G"), new byte[] {22, 3, 3, -1, -1})) {
            var probe = echo(rig);
            Peer peer = rig.connect(rig.serve(lines(SERVER, probe)));
            peer.send(input);
            peer.expectEnd();
            peer.close();
            assertSays(input.length == 1 ? "plaintext" : "65535", probe.expectFailure(SSLProtocolException.class));
        }
    }

    @OnEachTransport
    void aPeerThatLeavesDuringTheHandshakeIsAFailure(Rig rig) throws Exception {
        var probe = echo(rig);
        Peer peer = rig.connect(rig.serve(lines(SERVER, probe)));
        peer.send(new byte[] {22, 3, 3, 0});
        peer.close();
        assertSays("during the TLS handshake", probe.expectFailure(SSLHandshakeException.class));
    }

    @OnEachTransport
    void versionsThatDoNotMeetEndInAnAlert(Rig rig) throws Exception {
        Server server = Pki.serveEcho(
                rig, TlsServer.builder(LOCALHOST.identity()).versions(TLS13).build());
        TlsPeer peer = TlsPeer.connect(rig, server, TLS12);
        assertSays("protocol_version", assertThrows(SSLException.class, peer.socket()::startHandshake));
    }

    @OnEachTransport
    void aChannelThatStartsPausedShakesHandsAndDeliversNothing(Rig rig) throws Exception {
        for (String version : VERSIONS) {
            var probe = echo(rig);
            Server server = rig.serve(pipeline -> {
                Channel<String> channel = lines(SERVER, probe).build(pipeline);
                channel.pause();
                return channel;
            });
            TlsPeer peer = TlsPeer.connect(rig, server, version);
            peer.send("waits\n");
            expectSession(probe);
            probe.channel().write("output still flows");
            peer.expect("output still flows\n");
            probe.trace().expectNothing();
            probe.channel().resume();
            peer.expect("waits\n");
        }
    }

    @OnEachTransport
    void aCloseBeforeTheHandshakeStillDeliversWhatWasWritten(Rig rig) throws Exception {
        for (String version : VERSIONS) {
            var probe = echo(rig).whenOpen(channel -> {
                channel.write("busy, try later");
                var _ = channel.close();
            });
            TlsPeer peer = TlsPeer.connect(rig, rig.serve(lines(SERVER, probe)), version);
            peer.expect("busy, try later\n");
            peer.expectEnd();
            peer.tcp().close();
            await(probe.channel().closeFuture());
        }
    }

    @OnEachTransport
    void aCloseWithNothingWrittenDoesNotWaitForTheHandshake(Rig rig) throws Exception {
        var probe = echo(rig);
        var listener = rig.listen();
        Channel<String> channel = dial(rig, CLIENT, "localhost", listener.getLocalAddress(), probe);
        var closed = channel.close();
        try (Peer peer = rig.accept(listener)) {
            peer.readAll();
        }
        await(closed);
        assertSays("closed during", Tls.handshake(channel).cause());
    }

    @OnEachTransport
    void anEndOfOutputBeforeTheHandshakeWaitsForIt(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenOpen(Channel::shutdownOutput);
        TlsPeer peer = TlsPeer.connect(rig, rig.serve(lines(SERVER, probe)), TLS13);
        peer.expectEnd();
        peer.send("heard\n");
        peer.sendCloseNotify();
        expectSession(probe);
        probe.expect("heard", Life.END);
        peer.tcp().close();
        probe.expect(Life.CLOSED);
    }

    @OnEachTransport
    void slowVerificationRunsOffTheLoopAndInputWaitsForIt(Rig rig) throws Exception {
        var gate = new Gate();
        var tls = TlsServer.builder(gate.context())
                .parameters(p -> p.setNeedClientAuth(true))
                .build();
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        Server server = rig.bind(rig.server()
                .childLimits(Limits.DEFAULT.withMaxUnreadBytes(100))
                .childPipeline(pipeline -> pipeline.add(tls.newStage()).handle(probe)));
        var peer = TlsPeer.client(rig.connect(server), LOCALHOST.sslContext(), TLS13);
        byte[] data = Pki.noise(40_000);
        peer.send(data);

        assertFalse(gate.ranOnALoop.get());
        TlsPeer.connect(rig, Pki.serveEcho(rig, SERVER), TLS13).expectEcho("the loop is free");
        gate.open.countDown();
        expectSession(probe);
        probe.expectBytes(Bytes.copyOf(data));
    }

    @OnEachTransport
    void aFileAndACloseSurviveInputThatArrivesDuringVerification(Rig rig, @TempDir Path directory) throws Exception {
        byte[] data = Pki.noise(200_000);
        Path file = Files.write(directory.resolve("data"), data);
        var gate = new Gate();
        var tls = TlsServer.builder(gate.context())
                .parameters(p -> p.setNeedClientAuth(true))
                .build();
        var sender = new Probe<Buffer, Buffer>(rig.loop()).whenOpen(channel -> {
            var _ = channel.sendFile(file, 0, data.length);
            var _ = channel.close();
        });
        Server server = rig.serve(pipeline -> pipeline.add(tls.newStage()).handle(sender));
        // Under TLS 1.2 the client's flight has records behind the certificate.
        var client = TlsClient.builder(AUTHORITY.trust())
                .identity(LOCALHOST.identity())
                .versions(TLS12)
                .build();
        var late = new LateLastByte();
        var receiver = new Probe<Buffer, Buffer>(rig.loop());
        await(rig.client()
                .pipeline(pipeline ->
                        pipeline.add(late).add(client.newStage("localhost", 0)).handle(receiver))
                .connect(server.localAddress()));

        assertFalse(gate.ranOnALoop.get());
        Rig.expectIdle(rig.loop());
        await(rig.loop().submit(() -> late.context.write(late.kept)));
        late.passing = true;
        Rig.expectIdle(rig.loop());
        gate.open.countDown();
        expectSession(receiver);
        receiver.expectBytes(Bytes.copyOf(data));
        receiver.expect(Life.END);
    }

    /** Once the peer has spoken, keeps back the last byte of all that is written. */
    private static final class LateLastByte implements ByteFilter {
        final Buffer kept = new Buffer();
        volatile StageContext<Buffer, Buffer> context;
        volatile boolean passing;

        @Override
        public void onMessage(StageContext<Buffer, Buffer> own, Buffer in) {
            context = own;
            own.deliver(in);
        }

        @Override
        public void onWrite(StageContext<Buffer, Buffer> own, Buffer out) {
            kept.write(out);
            own.write(new Buffer().write(kept, kept.size() - (context == null || passing ? 0 : 1)));
        }
    }

    @OnEachTransport
    void aChannelClosesWhileItsVerificationHangs(Rig rig) throws Exception {
        var gate = new Gate();
        var probe = echo(rig);
        var tls = TlsClient.builder(gate.context()).build();
        Channel<String> channel =
                dial(rig, tls, "localhost", Pki.serveEcho(rig, SERVER).localAddress(), probe);
        assertFalse(gate.ranOnALoop.get());
        await(channel.close());
        gate.interrupted.await();
    }

    @OnEachTransport
    void theTimeoutCutsAVerificationThatHangs(Rig rig) throws Exception {
        var gate = new Gate();
        var probe = echo(rig);
        var tls = TlsServer.builder(gate.context())
                .parameters(p -> p.setNeedClientAuth(true))
                .handshakeTimeout(Duration.ofMillis(400))
                .build();
        var client = TlsClient.builder(AUTHORITY.trust())
                .identity(LOCALHOST.identity())
                .build();
        dial(rig, client, "localhost", rig.serve(lines(tls, probe)).localAddress(), echo(rig));
        // On a busy machine either clock may run out before the gate is reached, so TlsCrowdTest checks which it is.
        assertSays("handshakeTimeout", probe.expectFailure(SocketTimeoutException.class));
    }

    @OnEachTransport
    void verificationsThatWaitHoldUpNoOtherHandshake(Rig rig) throws Exception {
        var group = rig.newGroup(builder -> builder.threads(1).computeThreads(1));
        var address = Pki.serveEcho(rig, SERVER).localAddress();
        List<Gate> gates = List.of(new Gate(), new Gate(), new Gate());
        for (Gate gate : gates) {
            var tls = TlsClient.builder(gate.context())
                    .handshakeTimeout(Duration.ofHours(1))
                    .build();
            await(rig.client()
                    .group(group)
                    .pipeline(pipeline ->
                            pipeline.add(tls.newStage("localhost", 0)).handle((_, in) -> in.clear()))
                    .connect(address));
            Rig.until("the verification has begun", gate.ranOnALoop::isDone);
        }
        var other = await(rig.client()
                .group(group)
                .pipeline(pipeline ->
                        pipeline.add(CLIENT.newStage("localhost", 0)).handle((_, in) -> in.clear()))
                .connect(address));
        assertEquals(TLS13, await(Tls.handshake(other)).version());
        gates.forEach(gate -> gate.open.countDown());
    }

    @OnEachTransport
    void aServersParametersAreChangedOnceInNewStage(Rig rig) throws Exception {
        var wanted = new ThreadLocal<String>();
        var tls = TlsServer.builder(LOCALHOST.identity())
                .parameters(p -> p.setProtocols(new String[] {requireNonNullElse(wanted.get(), TLS13)}))
                .build();
        wanted.set("TLSv9");
        assertSays("TLSv9", assertThrows(IllegalArgumentException.class, tls::newStage));

        wanted.set(TLS12);
        var stage = tls.newStage();
        Server server = rig.serve(pipeline -> pipeline.add(stage).handle(Channel::write));
        TlsPeer.connect(rig, server, TLS12).expectEcho("as this thread chose");
    }

    @OnEachTransport
    void handshakesOnOneLoopDoNotDisturbEachOther(Rig rig) throws Exception {
        var address = Pki.serveEcho(rig, SERVER).localAddress();
        List<Probe<String, String>> probes = new ArrayList<>();
        for (int index = 0; index < 12; index++) {
            probes.add(new Probe<>(rig.loop()));
            dial(rig, CLIENT, "localhost", address, probes.getLast()).write("from " + index);
        }
        for (int index = 0; index < probes.size(); index++) {
            expectSession(probes.get(index));
            probes.get(index).expect("from " + index);
        }
    }

    @OnEachTransport
    void noLoopDrawsRandomNumbersForAServersHandshake(Rig rig) throws Exception {
        Set<Boolean> onALoop = ConcurrentHashMap.newKeySet();
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(
                new KeyManager[] {new IdentityKeyManager(List.of(LOCALHOST.identity()))}, null, new SecureRandom() {
                    @Override
                    public void nextBytes(byte[] bytes) {
                        onALoop.add(EventLoop.current() != null);
                        super.nextBytes(bytes);
                    }
                });
        Server server = Pki.serveEcho(rig, TlsServer.builder(context).build());
        for (String version : VERSIONS) {
            TlsPeer.connect(rig, server, version).expectEcho("hello");
        }
        assertEquals(Set.of(false), onALoop);
    }

    @OnEachTransport
    void renegotiationIsRefused(Rig rig) throws Exception {
        var probe = echo(rig);
        TlsPeer peer = TlsPeer.connect(rig, rig.serve(lines(SERVER, probe)), TLS12);
        peer.expectEcho("once\n");
        peer.socket().startHandshake();
        peer.tcp().expectEnd();
        peer.tcp().close();
        expectSession(probe);
        probe.expect("once");
        assertSays("renegotiate", probe.expectFailure(SSLProtocolException.class));
    }

    @OnEachTransport
    void aStageServesOnlyOneConnection(Rig rig) throws Exception {
        var shared = SERVER.newStage();
        Server server = rig.serve(pipeline -> pipeline.add(shared).handle(Channel::write));
        TlsPeer first = TlsPeer.connect(rig, server, TLS13);
        first.expectEcho("first");
        rig.connect(server).expectEnd();
        Rig.until("the mistake is logged", () -> !rig.logged().isEmpty());
        assertSays("newStage()", rig.logged().getFirst().getThrown());
        first.expectEcho("unharmed");
    }

    /** Trusts everybody, but only once it is opened. */
    private static final class Gate implements X509TrustManager {
        final CompletableFuture<Boolean> ranOnALoop = new CompletableFuture<>();
        final CountDownLatch open = new CountDownLatch(1);
        final CountDownLatch interrupted = new CountDownLatch(1);

        SSLContext context() throws Exception {
            char[] password = {'x'};
            var keys = KeyManagerFactory.getInstance("SunX509");
            keys.init(LOCALHOST.keyStore("JKS", password), password);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), new TrustManager[] {this}, null);
            return context;
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String type) {
            ranOnALoop.complete(EventLoop.current() != null);
            try {
                open.await();
            } catch (InterruptedException e) {
                interrupted.countDown();
                throw new IllegalStateException(e);
            }
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String type) {
            checkClientTrusted(chain, type);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }
    }
}
