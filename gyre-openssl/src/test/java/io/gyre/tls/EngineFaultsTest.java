package io.gyre.tls;

import static io.gyre.tls.Pki.TLS13;
import static io.gyre.tls.Pki.VERSIONS;
import static io.gyre.tls.Pki.assertSays;
import static io.gyre.tls.Pki.expectSession;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.MemoryBudget;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.contract.Peer;
import io.gyre.contract.Probe;
import io.gyre.contract.Rig;
import io.gyre.loop.internal.LoopCore;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.LinkedBlockingQueue;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;

/** Bad peers on live connections of the OpenSSL engine. */
class EngineFaultsTest extends EngineRig {
    private final TlsServer tls = server("openssl").build();

    /** Flips one bit of the input, counted from when it is told to. */
    private static final class Flipper implements ByteFilter {
        volatile int bit = -1;

        @Override
        public void onMessage(StageContext<Buffer, Buffer> context, Buffer input) {
            byte[] bytes = input.readBytes().toByteArray();
            int at = bit;
            if (at >= 0 && at < bytes.length * Byte.SIZE) {
                bytes[at / Byte.SIZE] ^= (byte) (1 << (at % Byte.SIZE));
            }
            bit = at < 0 ? at : at - bytes.length * Byte.SIZE;
            context.deliver(new Buffer().write(bytes));
        }
    }

    /** The stage itself refuses some headers, before the record layer sees them. */
    @Test
    void aFlippedBitAnywhereGetsItsAlertAndDeliversNothing() throws Exception {
        int body = "two\n".length() + 1 + 16;
        for (int bit = 0; bit < 5 * Byte.SIZE + 3; bit++) {
            var flipper = new Flipper();
            var probe = Pki.echo(rig);
            Server server = rig.serve(pipeline -> Pki.lines(tls, probe).build(pipeline.add(flipper)));
            TlsPeer peer = TlsPeer.connect(rig, server, TLS13);
            peer.expectEcho("one\n");
            flipper.bit = bit;
            peer.send("two\n");
            // For a length that has grown.
            peer.tcp().send(new byte[bit / Byte.SIZE == 3 || bit / Byte.SIZE == 4 ? 17_000 : 0]);

            boolean tooLong = bit / Byte.SIZE == 3 && body + (256 << (bit % Byte.SIZE)) > 16_384 + 17;
            String alert = bit < 2 * Byte.SIZE ? "unexpected_message" : tooLong ? "record_overflow" : "bad_record_mac";
            assertSays("Received fatal alert: " + alert, assertThrows(SSLException.class, peer::expectEnd));
            peer.tcp().close();
            expectSession(probe);
            probe.expect("one");
            probe.expectFailure(SSLException.class);
        }
    }

    @Test
    void aClientDoesNotResumeTheSessionOfAConnectionThatFailed() throws Exception {
        var address = Pki.serveEcho(rig, tls).localAddress();
        for (String version : VERSIONS) {
            TlsClient client = client("openssl").versions(version).build();
            var flipper = new Flipper();
            var probe = new Probe<String, String>(rig.loop());
            Channel<String> channel = Rig.await(rig.client()
                    .pipeline(pipeline -> pipeline.add(flipper)
                            .add(client.newStage("localhost", 0))
                            .add(Codecs.lines())
                            .handle(probe))
                    .connect(address));
            channel.write("one");
            long created = expectSession(probe).sslSession().getCreationTime();
            probe.expect("one");
            flipper.bit = 6 * Byte.SIZE;
            channel.write("two");
            probe.expectFailure(SSLException.class);

            Rig.until("the clock has moved", () -> System.currentTimeMillis() > created);
            var next = Pki.echo(rig);
            Pki.dial(rig, client, "localhost", address, next);
            assertNotEquals(created, expectSession(next).sslSession().getCreationTime());
        }
    }

    @Test
    void aChainIsLimitedToTheSameLengthOnBothEngines() throws Exception {
        for (int length : new int[] {10, 11}) {
            var chain = new ArrayList<>(Pki.LOCALHOST.chain().subList(0, 1));
            chain.addAll(Collections.nCopies(length - 1, Pki.AUTHORITY.certificate()));
            var address = Pki.serveEcho(rig, TlsServer.of(Identity.of(Pki.LOCALHOST.key(), chain)))
                    .localAddress();
            for (String engine : ENGINES) {
                var channel = Pki.dial(rig, client(engine).build(), "localhost", address, Pki.echo(rig));
                Rig.until("the handshake has ended", Tls.handshake(channel)::isDone);
                assertEquals(length == 10, Tls.handshake(channel).isSuccess(), engine + " with " + length);
            }
        }
    }

    /** libssl's errors queue up by thread, and all of these share one loop. */
    @Test
    void oneConnectionsFailureDoesNotTouchAnother() throws Exception {
        Server server = Pki.serveEcho(rig, tls);
        List<TlsPeer> healthy = new ArrayList<>();
        for (String version : VERSIONS) {
            healthy.add(TlsPeer.connect(rig, server, version));
            healthy.getLast().expectEcho("first");
        }
        for (String version : VERSIONS) {
            TlsPeer forger = TlsPeer.connect(rig, server, version);
            forger.expectEcho("genuine");
            forger.tcp()
                    .send(ByteBuffer.allocate(5 + 40)
                            .put(new byte[] {23, 3, 3, 0, 40})
                            .array());
            assertThrows(SSLException.class, forger::expectEnd);

            Peer stranger = rig.connect(server);
            stranger.send(clientHello());
            stranger.send(ByteBuffer.allocate(5 + 60)
                    .put(new byte[] {23, 3, 3, 0, 60})
                    .array());
            stranger.readAll();

            for (TlsPeer peer : healthy) {
                peer.expectEcho("unharmed");
            }
            TlsPeer.connect(rig, server, version).expectEcho("new");
        }
        assertEquals(List.of(), rig.logged());
    }

    static byte[] clientHello() throws SSLException {
        SSLEngine engine = Pki.AUTHORITY.sslContext().createSSLEngine();
        engine.setUseClientMode(true);
        ByteBuffer hello = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
        engine.wrap(ByteBuffer.allocate(0), hello);
        return new Buffer().write(hello.flip()).readBytes().toByteArray();
    }

    @Test
    void nativeMemoryCountsAgainstTheGroupAndComesBackHoweverAConnectionEnds() throws Exception {
        Server server = rig.serve(pipeline -> pipeline.add(tls.newStage())
                .add(Codecs.lines())
                .handle((channel, line) -> {
                    channel.write(line);
                    switch (line) {
                        case "stop" -> Tls.stop(channel);
                        case "abort" -> channel.abort();
                        default -> {}
                    }
                }));
        Peer stalled = rig.connect(server);
        stalled.send(clientHello());
        expectNativeBytes(40 * 1024);
        stalled.close();
        expectNativeBytes(0);

        for (String version : VERSIONS) {
            for (String end : List.of("stop", "abort", "leave")) {
                TlsPeer peer = TlsPeer.connect(rig, server, version);
                peer.expectEcho("hello\n");
                expectNativeBytes(version.equals(TLS13) ? 3 * 1024 : 12 * 1024);
                if (end.equals("leave")) {
                    peer.tcp().close();
                } else {
                    peer.send(end + "\n");
                }
                expectNativeBytes(0);
            }
        }
    }

    @Test
    void stalledHandshakesAreShedAtTheGroupsLimitAndAnIdleConnectionIsSpared() throws Exception {
        var group = rig.newGroup(builder -> builder.maxBufferBytes(4 << 20));
        var causes = new LinkedBlockingQueue<Throwable>();
        TlsServer patient =
                server("openssl").handshakeTimeout(Duration.ofMinutes(5)).build();
        Server server = rig.bind(new ServerBootstrap().group(group).childPipeline(pipeline -> {
            Channel<Buffer> channel = pipeline.add(patient.newStage()).handle(Channel::write);
            var _ = channel.closeFuture()
                    .addListener(closed -> Optional.ofNullable(closed.cause()).ifPresent(causes::add));
            return channel;
        }));
        TlsPeer idle = TlsPeer.connect(rig, server, TLS13);
        idle.expectEcho("before");
        byte[] hello = clientHello();
        for (int count = 0; count < 150; count++) {
            rig.connect(server).send(hello);
        }
        Rig.until("a handshake is shed", () -> !causes.isEmpty());
        assertEquals(
                "maxBufferBytes",
                assertInstanceOf(LimitExceededException.class, causes.peek()).limit());
        idle.expectEcho("after");
    }

    /** Waits until the group counts this much beyond its one pool. */
    private void expectNativeBytes(long bytes) {
        LoopCore core = LoopCore.of(rig.loop());
        MemoryBudget budget = core.pool().budget();
        Rig.until(
                bytes + " native bytes are counted",
                () -> rig.loop()
                        .submit(() -> budget.allocated()
                                        - core.pool().usedBytes()
                                        - core.pool().cachedBytes()
                                == bytes)
                        .toCompletableFuture()
                        .join());
    }
}
