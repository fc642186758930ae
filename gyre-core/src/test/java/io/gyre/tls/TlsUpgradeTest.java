package io.gyre.tls;

import static io.gyre.contract.Rig.await;
import static io.gyre.tls.Pki.AUTHORITY;
import static io.gyre.tls.Pki.CLIENT;
import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.SERVER;
import static io.gyre.tls.Pki.TLS13;
import static io.gyre.tls.Pki.VERSIONS;
import static io.gyre.tls.Pki.assertSays;
import static io.gyre.tls.Pki.expectSession;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Filter;
import io.gyre.channel.Server;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.contract.OnEachTransport;
import io.gyre.contract.Peer;
import io.gyre.contract.Probe;
import io.gyre.contract.Rig;
import java.util.List;
import javax.net.ssl.SSLException;

/** ALPN, STARTTLS and the other edits of a pipeline that has TLS. */
class TlsUpgradeTest {
    private static final Alpn CHOICE = Alpn.of(
                    "length",
                    pipeline -> pipeline.add(Codecs.lines())
                            .handle((channel, line) -> channel.write(Integer.toString(line.length()))))
            .or("echo", pipeline -> pipeline.handle(Channel::write));

    private static Server serve(Rig rig, Alpn alpn) throws Exception {
        var tls = TlsServer.builder(LOCALHOST.identity()).alpn(alpn.protocols()).build();
        return rig.serve(pipeline -> alpn.choose(pipeline.add(tls.newStage())));
    }

    private static TlsPeer offer(Rig rig, Server server, String version, String... protocols) throws Exception {
        return TlsPeer.connect(rig, server, version).with(parameters -> parameters.setApplicationProtocols(protocols));
    }

    @OnEachTransport
    void alpnPicksThePipelineByTheServersPreference(Rig rig) throws Exception {
        Server server = serve(rig, CHOICE);
        for (String version : VERSIONS) {
            offer(rig, server, version, "other", "echo").expectEcho("as it is");
            TlsPeer both = offer(rig, server, version, "echo", "length");
            both.send("four\n");
            both.expect("4\n");
        }
    }

    @OnEachTransport
    void aClientWithNoProtocolInCommonIsRefusedOrGetsTheFallback(Rig rig) throws Exception {
        Server strict = serve(rig, CHOICE);
        TlsPeer other = offer(rig, strict, TLS13, "other");
        assertSays("no_application_protocol", assertThrows(SSLException.class, other.socket()::startHandshake));
        offer(rig, strict, TLS13).expectEnd();

        Server lenient = serve(rig, CHOICE.otherwise(pipeline -> pipeline.handle(Channel::write)));
        offer(rig, lenient, TLS13).expectEcho("no protocol");
    }

    @OnEachTransport
    void aClientChoosesItsPipelineToo(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenOpen(channel -> channel.write("seven.."));
        Alpn alpn = Alpn.of("length", pipeline -> pipeline.add(Codecs.lines()).handle(probe));
        var tls = TlsClient.builder(AUTHORITY.trust()).alpn(alpn.protocols()).build();
        await(rig.client()
                .pipeline(pipeline -> alpn.choose(pipeline.add(tls.newStage("localhost", 0))))
                .connect(serve(rig, CHOICE).localAddress()));
        probe.expect("7");
        assertEquals("length", Tls.session(probe.channel()).applicationProtocol());
    }

    private static Probe<String, String> mailServer(Rig rig) {
        return new Probe<String, String>(rig.loop()).whenMessage((channel, line) -> {
            channel.write(line);
            if (line.equals("STARTTLS")) {
                var _ = SERVER.startTls(channel);
            } else if (line.equals("STOPTLS")) {
                Tls.stop(channel);
            }
        });
    }

    @OnEachTransport
    void tlsStartsAndStopsOnALiveChannel(Rig rig) throws Exception {
        for (String version : VERSIONS) {
            var probe = mailServer(rig);
            Peer plain = rig.connect(
                    rig.serve(pipeline -> pipeline.add(Codecs.lines()).handle(probe)));
            plain.expectEcho("STARTTLS\n");
            TlsPeer secure = TlsPeer.client(plain, version);
            secure.expectEcho("secret\n");
            secure.expectEcho("STOPTLS\n");
            plain.expectEcho("public\n");
            probe.expect("STARTTLS");
            expectSession(probe);
            probe.expect("secret", "STOPTLS", "public");
            assertNull(Tls.session(probe.channel()));
        }
    }

    @OnEachTransport
    void aClientStartsTlsOnALiveChannel(Rig rig) throws Exception {
        var server = mailServer(rig);
        var client = new Probe<String, String>(rig.loop())
                .whenOpen(channel -> channel.write("STARTTLS"))
                .whenMessage((channel, line) -> {
                    if (line.equals("STARTTLS")) {
                        var _ = CLIENT.startTls(channel, "localhost", 25);
                        channel.write("secret");
                    }
                });
        await(rig.client()
                .pipeline(pipeline -> pipeline.add(Codecs.lines()).handle(client))
                .connect(rig.serve(pipeline -> pipeline.add(Codecs.lines()).handle(server))
                        .localAddress()));
        client.expect("STARTTLS");
        expectSession(client);
        client.expect("secret");
    }

    @OnEachTransport
    void plaintextAheadOfTheHandshakeIsRefused(Rig rig) throws Exception {
        for (String injected : List.of("RSET\n", "R")) {
            var probe = mailServer(rig);
            Peer peer = rig.connect(
                    rig.serve(pipeline -> pipeline.add(Codecs.lines()).handle(probe)));
            expectRefusal(peer, "STARTTLS\n" + injected, probe);
        }
    }

    @OnEachTransport
    void messagesDecodedAheadOfTheHandshakeAreRefused(Rig rig) throws Exception {
        Filter<String, String> splitter = new Filter<>() {
            @Override
            public void onMessage(StageContext<String, String> context, String line) {
                List.of(line.split(";", -1)).forEach(context::deliver);
            }
        };
        var probe = mailServer(rig);
        Server server =
                rig.serve(pipeline -> pipeline.add(Codecs.lines()).add(splitter).handle(probe));
        expectRefusal(rig.connect(server), "STARTTLS;RSET\n", probe);
    }

    private static void expectRefusal(Peer peer, String input, Probe<String, String> probe) throws Exception {
        peer.send(input);
        probe.expect("STARTTLS");
        peer.expect("STARTTLS\n");
        peer.expectEnd();
        peer.close();
        assertSays("ahead of the handshake", probe.expectFailure(SSLException.class));
    }

    @OnEachTransport
    void anUpgradeThatWouldDropTlsClosesTheChannel(Rig rig) throws Exception {
        var upgraded = new Probe<String, String>(rig.loop()).whenOpen(channel -> channel.write("secret"));
        // Not a ByteFilter, so that Channel.upgrade starts below it.
        Filter<Buffer, Buffer> below = new Filter<>() {};
        Server server = rig.serve(pipeline -> pipeline.add(below)
                .add(SERVER.newStage())
                .add(Codecs.lines())
                .handle((channel, _) ->
                        channel.upgrade(next -> next.add(Codecs.lines()).handle(upgraded))));
        TlsPeer peer = TlsPeer.connect(rig, server, TLS13);
        peer.send("upgrade\n");
        peer.expectEnd();
        peer.tcp().close();
        assertSays("removed TLS", upgraded.expectFailure(SSLException.class));
    }
}
