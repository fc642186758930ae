package io.gyre.tls;

import static io.gyre.contract.Rig.await;
import static io.gyre.tls.Pki.SERVER;
import static io.gyre.tls.Pki.TLS12;
import static io.gyre.tls.Pki.TLS13;
import static io.gyre.tls.Pki.VERSIONS;
import static io.gyre.tls.Pki.assertSays;
import static io.gyre.tls.Pki.echo;
import static io.gyre.tls.Pki.expectSession;
import static io.gyre.tls.Pki.lines;
import static io.gyre.tls.Pki.noise;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.channel.Server;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.contract.OnEachTransport;
import io.gyre.contract.Probe;
import io.gyre.contract.Probe.Life;
import io.gyre.contract.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.io.TempDir;

/** What holds for a plain connection holds through TLS. */
class TlsStreamTest {
    private static final ByteFilter EAGER = new ByteFilter() {
        @Override
        public void onOpen(StageContext<Buffer, Buffer> context) {
            context.demandInput(true);
        }
    };

    @OnEachTransport
    void aPeerThatDoesNotReadIsHeldBackAndLosesNothing(Rig rig) throws Exception {
        for (String version : VERSIONS) {
            var mostQueued = new AtomicLong();
            var probe = new Probe<Buffer, Buffer>(rig.loop()).whenMessage((channel, bytes) -> {
                channel.write(bytes);
                mostQueued.accumulateAndGet(channel.queuedBytes(), Math::max);
            });
            Server server = rig.bind(rig.server()
                    .childOption(SO_SNDBUF, 64 * 1024)
                    .childOption(SO_RCVBUF, 64 * 1024)
                    .childPipeline(pipeline -> pipeline.add(SERVER.newStage()).handle(probe)));
            TlsPeer peer = TlsPeer.connect(rig, server, version);
            peer.tcp().socket().setOption(SO_RCVBUF, 64 * 1024);
            peer.socket().startHandshake();
            byte[] data = noise(2 << 20);
            var sender = Rig.inBackground(() -> {
                peer.send(data);
                return true;
            });
            Channel<Buffer> channel = probe.channel();
            Rig.until("the queue is full", () -> !channel.isWritable());

            assertArrayEquals(data, peer.in().readNBytes(data.length));
            assertTrue(sender.get());
            assertTrue(mostQueued.get() < Limits.DEFAULT.highWaterMark() + 40_000, () -> mostQueued + " were queued");
        }
    }

    @OnEachTransport
    void theRepliesToABatchLeaveAsOneRecordAndAnIdleChannelHoldsNoMemory(Rig rig) throws Exception {
        TlsPeer peer = TlsPeer.connect(rig, rig.serve(lines(SERVER, echo(rig))), TLS13);
        String batch = "a small request\n".repeat(200);
        peer.send(batch);
        // The JDK's socket returns one record for each read.
        assertEquals(batch.length(), peer.in().read(new byte[2 * batch.length()]));
        Rig.until("no pooled memory is held", () -> Rig.pooledBytes(rig.loop()) == 0);
    }

    @OnEachTransport
    void inputMayBeSplitAnywhere(Rig rig) throws Exception {
        for (int step : new int[] {1, 7}) {
            ByteFilter drip = new ByteFilter() {
                @Override
                public void onMessage(StageContext<Buffer, Buffer> context, Buffer input) {
                    context.deliver(new Buffer().write(input, Math.min(step, input.size())));
                }
            };
            var probe = echo(rig);
            Server server = rig.serve(pipeline -> lines(SERVER, probe).build(pipeline.add(drip)));
            TlsPeer.connect(rig, server, step == 1 ? TLS13 : TLS12).expectEcho("x".repeat(20_000) + "\nend\n");
        }
    }

    @OnEachTransport
    void aPauseIsExactAndTheEndWaitsBehindIt(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenMessage((channel, _) -> channel.pause());
        TlsPeer peer = TlsPeer.connect(rig, rig.serve(lines(SERVER, probe)), TLS13);
        peer.send("one\ntwo\n");
        peer.send("three\n");
        peer.sendCloseNotify();
        peer.tcp().endOutput();
        expectSession(probe);
        for (String line : List.of("one", "two", "three")) {
            probe.expect(line);
            probe.channel().write("paused");
            peer.expect("paused\n");
            probe.trace().expectNothing();
            probe.channel().resume();
        }
        probe.expect(Life.END, Life.CLOSED);
    }

    @OnEachTransport
    void aCloseNotifyEndsTheInputThoughTcpStaysOpen(Rig rig) throws Exception {
        for (String version : VERSIONS) {
            var probe = echo(rig);
            TlsPeer peer = TlsPeer.connect(rig, rig.serve(lines(SERVER, probe)), version);
            peer.send("last request\n");
            peer.sendCloseNotify();
            expectSession(probe);
            probe.expect("last request", Life.END);
            peer.expect("last request\n");
            peer.expectEnd();
            peer.tcp().close();
            probe.expect(Life.CLOSED);
        }
    }

    @OnEachTransport
    void aCloseEndsThoughThePeerNeverAnswers(Rig rig) throws Exception {
        for (String version : VERSIONS) {
            var probe = echo(rig);
            Server server = rig.bind(rig.server()
                    .childLimits(Limits.DEFAULT.withCloseLinger(Duration.ofMillis(20)))
                    .childPipeline(lines(SERVER, probe)));
            TlsPeer peer = TlsPeer.connect(rig, server, version);
            peer.expectEcho("hello\n");
            await(probe.channel().close());
            assertEquals(version.equals(TLS13) ? 23 : Records.ALERT, peer.tcp().readAll()[0], "the close_notify");
        }
    }

    @OnEachTransport
    void underTls13AChannelStaysHalfOpen(Rig rig) throws Exception {
        var probe = echo(rig).whenInputEnds(_ -> {});
        TlsPeer peer = endedPeer(rig, probe, TLS13);
        await(probe.channel().writeAndFlush("late reply"));
        await(probe.channel().shutdownOutput());
        peer.expect("late reply\n");
        peer.expectEnd();
        peer.tcp().close();
        probe.expect(Life.CLOSED);
    }

    @OnEachTransport
    void underTls12AWriteAfterThePeersCloseFailsAndSaysWhy(Rig rig) throws Exception {
        var probe = echo(rig).whenInputEnds(_ -> {});
        TlsPeer peer = endedPeer(rig, probe, TLS12);
        var sent = probe.channel().writeAndFlush("too late");
        assertSays("TLS 1.2", assertThrows(SSLException.class, () -> await(sent)));
        peer.tcp().close();
        probe.expectFailure(SSLException.class);
    }

    private static TlsPeer endedPeer(Rig rig, Probe<String, String> probe, String version) throws Exception {
        TlsPeer peer = TlsPeer.connect(rig, rig.serve(lines(SERVER, probe)), version);
        peer.socket().startHandshake();
        peer.sendCloseNotify();
        expectSession(probe);
        probe.expect(Life.END);
        return peer;
    }

    @OnEachTransport
    void anEndOfTcpWithoutCloseNotifyIsNotClean(Rig rig) throws Exception {
        for (String version : VERSIONS) {
            var probe = echo(rig);
            TlsPeer peer = TlsPeer.connect(rig, rig.serve(lines(SERVER, probe)), version);
            peer.send("whole\ncut sh");
            peer.tcp().endOutput();
            expectSession(probe);
            probe.expect("whole");
            probe.expectFailure(TlsTruncatedException.class);
            peer.expect("whole\n");
        }
        assertEquals(List.of(), rig.logged());
    }

    @OnEachTransport
    void aStreamThatAnErrorCutShortDoesNotEndCleanly(Rig rig) throws Exception {
        List<Probe.Step<String>> cuts = List.of(
                channel -> channel.close(new IOException("gave up")),
                _ -> {
                    throw new IOException("unhandled");
                },
                channel -> {
                    channel.write("cannot be\nencoded");
                    var _ = channel.shutdownOutput();
                });
        for (String version : VERSIONS) {
            TlsClient tls =
                    TlsClient.builder(Pki.AUTHORITY.trust()).versions(version).build();
            for (Probe.Step<String> cut : cuts) {
                var server = new Probe<String, String>(rig.loop()).whenMessage((channel, _) -> {
                    channel.write("part");
                    cut.run(channel);
                });
                var client = new Probe<String, String>(rig.loop());
                Pki.dial(rig, tls, "localhost", rig.serve(lines(SERVER, server)).localAddress(), client)
                        .write("request");
                expectSession(client);
                client.expect("part");
                client.expectFailure(TlsTruncatedException.class);
            }
        }
    }

    @OnEachTransport
    void aForgedCloseNotifyIsAFailureAfterWhatCameBefore(Rig rig) throws Exception {
        for (String version : VERSIONS) {
            var probe = new Probe<String, String>(rig.loop());
            TlsPeer peer = TlsPeer.connect(rig, rig.serve(lines(SERVER, probe)), version);
            peer.send("genuine\n");
            peer.tcp().send(new byte[] {21, 3, 3, 0, 2, 1, 0});
            assertSays("Received fatal alert", assertThrows(SSLException.class, peer::expectEnd));
            peer.tcp().close();
            expectSession(probe);
            probe.expect("genuine");
            probe.expectFailure(SSLException.class);
        }
    }

    @OnEachTransport
    void keysCanBeUpdatedInMidStream(Rig rig) throws Exception {
        var probe = echo(rig);
        TlsPeer peer = TlsPeer.connect(rig, rig.serve(lines(SERVER, probe)), TLS13);
        peer.expectEcho("before\n");
        peer.socket().startHandshake();
        peer.expectEcho("after\n");
        expectSession(probe);
        probe.expect("before", "after");
    }

    @OnEachTransport
    void theLimitOnALineCountsPlaintext(Rig rig) throws Exception {
        var probe = echo(rig).whenError((channel, _) -> channel.write("too long"));
        Server server = rig.bind(rig.server()
                .childLimits(Limits.DEFAULT.withMaxFrameBytes(8).withMaxUnreadBytes(16))
                .childPipeline(lines(SERVER, probe)));
        TlsPeer peer = TlsPeer.connect(rig, server, TLS13);
        peer.expectEcho("12345678\n");
        peer.send("123456789\n");
        peer.expect("too long\n");
        peer.expectEnd();
        peer.tcp().close();
        expectSession(probe);
        probe.expect("12345678");
        assertEquals(
                "maxFrameBytes", probe.expectError(LimitExceededException.class).limit());
    }

    @OnEachTransport
    void writesThatWaitForTheHandshakeCountAgainstTheQueue(Rig rig) throws Exception {
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        rig.connect(rig.bind(rig.server()
                .childLimits(Limits.DEFAULT.withMaxQueuedBytes(500_000))
                .childPipeline(pipeline -> pipeline.add(SERVER.newStage()).handle(probe))));
        Channel<Buffer> channel = probe.channel();
        channel.write(new Buffer().write(new byte[300_000]));
        assertFalse(channel.isWritable());
        channel.write(new Buffer().write(new byte[300_000]));
        assertEquals(
                "maxQueuedBytes",
                probe.expectFailure(LimitExceededException.class).limit());
    }

    @OnEachTransport
    void writesPastTheHighWaterMarkDoNotStallTheHandshake(Rig rig) throws Exception {
        byte[] data = noise(600_000);
        var probe = new Probe<Buffer, Buffer>(rig.loop())
                .whenOpen(channel -> channel.write(new Buffer().write(Bytes.copyOf(data))));
        Server server = rig.serve(pipeline -> pipeline.add(SERVER.newStage()).handle(probe));
        assertArrayEquals(data, TlsPeer.connect(rig, server, TLS13).in().readNBytes(data.length));
    }

    @OnEachTransport
    void aFileQueuedBeforeTheHandshakeIsSentInOrderAndInChunks(Rig rig, @TempDir Path directory) throws Exception {
        byte[] data = noise(2 << 20);
        Path file = Files.write(directory.resolve("data"), data);
        var probe = echo(rig).whenOpen(channel -> {
            channel.write("head");
            var _ = channel.sendFile(file, 3, data.length - 3);
            channel.write("tail");
            var _ = channel.close();
        });
        // The limit is far below the file's size, so it cannot have been read whole.
        Server server = rig.bind(rig.server()
                .childLimits(Limits.DEFAULT.withMaxQueuedBytes(300_000))
                .childPipeline(lines(SERVER, probe)));
        TlsPeer peer = TlsPeer.connect(rig, server, TLS13);
        peer.expect("head\n");
        assertArrayEquals(Arrays.copyOfRange(data, 3, data.length), peer.in().readNBytes(data.length - 3));
        peer.expect("tail\n");
        peer.expectEnd();
    }

    @OnEachTransport
    void anOffloadedHandlerAnswersBeforeThePeersCloseTakesEffect(Rig rig) throws Exception {
        Server server = rig.serve(pipeline -> pipeline.add(SERVER.newStage())
                .add(Codecs.lines())
                .handle(Channels.<String, String>offload(Channel::write)));
        for (String version : VERSIONS) {
            TlsPeer peer = TlsPeer.connect(rig, server, version);
            peer.send("one\ntwo\n");
            peer.sendCloseNotify();
            peer.expect("one\ntwo\n");
            peer.expectEnd();
        }
    }

    @OnEachTransport
    void aStageThatDemandsInputGetsWhatWaitedForTheHandshakeAndThenTheEnd(Rig rig) throws Exception {
        var tls = TlsServer.builder(Pki.LOCALHOST.identity())
                .requireClientCertificate(Pki.AUTHORITY.trust())
                .build();
        var probe = new Probe<String, String>(rig.loop());
        Server server = rig.serve(pipeline ->
                pipeline.add(tls.newStage()).add(EAGER).add(Codecs.lines()).handle(probe));
        var peer = TlsPeer.client(rig.connect(server), Pki.LOCALHOST.sslContext(), TLS13);
        peer.send("first\n");
        peer.send("last\n");
        peer.tcp().endOutput();
        expectSession(probe);
        probe.expect("first", "last");
        probe.expectFailure(TlsTruncatedException.class);
    }

    @OnEachTransport
    void aTruncationWaitsBehindWhatAStageDemandedThroughAPause(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenOpen(Channel::pause);
        Server server = rig.serve(pipeline ->
                pipeline.add(SERVER.newStage()).add(EAGER).add(Codecs.lines()).handle(probe));
        TlsPeer peer = TlsPeer.connect(rig, server, TLS13);
        peer.send("first\nlast\n");
        peer.tcp().endOutput();
        expectSession(probe);
        Channel<String> channel = probe.channel();
        Rig.until("the end is found", () -> !channel.write("anybody there?"));
        channel.resume();
        probe.expect("first", "last");
        probe.expectFailure(TlsTruncatedException.class);
        assertEquals(List.of(), rig.logged());
    }

    @OnEachTransport
    void tlsRunsInsideTls(Rig rig) throws Exception {
        Server server = rig.serve(pipeline ->
                pipeline.add(SERVER.newStage()).add(SERVER.newStage()).handle(Channel::write));
        var probe = new Probe<String, String>(rig.loop());
        String line = "y".repeat(50_000);
        Channel<String> channel = await(rig.client()
                .pipeline(pipeline -> pipeline.add(Pki.CLIENT.newStage("localhost", 1))
                        .add(Pki.CLIENT.newStage("localhost", 2))
                        .add(Codecs.lines())
                        .handle(probe))
                .connect(server.localAddress()));
        channel.write(line);
        var _ = channel.shutdownOutput();
        expectSession(probe);
        expectSession(probe);
        probe.expect(line, Life.END, Life.CLOSED);
    }
}
