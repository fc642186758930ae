package io.gyre.tls;

import static io.gyre.tls.Pki.AUTHORITY;
import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.TLS13;
import static io.gyre.tls.Pki.VERSIONS;
import static io.gyre.tls.Pki.assertSays;
import static io.gyre.tls.Pki.echo;
import static io.gyre.tls.Pki.expectSession;
import static io.gyre.tls.Pki.lines;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gyre.channel.Channel;
import io.gyre.contract.OnEachTransport;
import io.gyre.contract.Probe;
import io.gyre.contract.Probe.Life;
import io.gyre.contract.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

class TlsOpenSslTest {
    private static final String MUTUAL = " -CAfile ca.pem -cert cert.pem -key key.pem -verify_return_error -alpn lines";

    @TempDir
    static Path directory;

    @BeforeAll
    static void writeFiles() throws IOException {
        AUTHORITY.writeCertificate(directory.resolve("ca.pem"));
        LOCALHOST.writeChain(directory.resolve("cert.pem"));
        LOCALHOST.writeKey(directory.resolve("key.pem"));
    }

    private static String flag(String version) {
        return version.equals(TLS13) ? " -tls1_3" : " -tls1_2";
    }

    @OnEachTransport
    void picksAmongCertificatesThatHaveOnlyACommonName(Rig rig) throws Exception {
        List<Identity> identities = new ArrayList<>();
        for (String host : List.of("one.test", "two.test")) {
            OpenSsl.run(directory, "req -x509 -nodes -newkey ed25519 -out cn.pem -keyout cn.key -subj /CN=" + host);
            identities.add(Identity.fromPem(directory.resolve("cn.pem"), directory.resolve("cn.key")));
        }
        var address = Pki.serveEcho(rig, TlsServer.builder(identities).build()).localAddress();
        var probe = echo(rig);
        Pki.dial(rig, TlsClient.of(Trust.of(identities.getLast().chain())), "two.test", address, probe);
        assertEquals(identities.getLast().chain(), expectSession(probe).peerCertificates());
    }

    @OnEachTransport
    void servesOpenSslsClient(Rig rig) throws Exception {
        var tls = TlsServer.builder(Identity.fromPem(directory.resolve("cert.pem"), directory.resolve("key.pem")))
                .requireClientCertificate(Trust.fromPem(directory.resolve("ca.pem")))
                .alpn(List.of("lines"))
                .build();
        for (String version : VERSIONS) {
            var probe = echo(rig);
            String command = "s_client -connect 127.0.0.1:"
                    + rig.serve(lines(tls, probe)).port()
                    + " -servername localhost -verify_hostname localhost -maxfraglen 512" + MUTUAL + flag(version);
            try (OpenSsl client = OpenSsl.start(directory, command)) {
                String line = "x".repeat(3000);
                client.send(line);
                client.await(line);
                client.expectSuccess();

                TlsSession session = expectSession(probe);
                assertEquals(
                        List.of(version, "lines", "localhost", LOCALHOST.certificate()),
                        List.of(
                                session.version(),
                                session.applicationProtocol(),
                                session.serverName(),
                                session.peerCertificates().getFirst()));
                probe.expect(line, Life.END, Life.CLOSED);
            }
        }
    }

    @OnEachTransport
    void talksToOpenSslsServer(Rig rig) throws Exception {
        var tls = TlsClient.builder(AUTHORITY.trust())
                .identity(LOCALHOST.identity())
                .alpn(List.of("lines"))
                .build();
        for (String version : VERSIONS) {
            try (OpenSsl server = startServer(flag(version))) {
                var probe = new Probe<String, String>(rig.loop());
                Channel<String> channel = Pki.dial(rig, tls, "localhost", address(server), probe);
                channel.write("from gyre");
                server.await("from gyre");
                server.send("from openssl");
                TlsSession session = expectSession(probe);
                assertEquals(List.of(version, "lines"), List.of(session.version(), session.applicationProtocol()));
                probe.expect("from openssl");

                Rig.await(channel.close());
                // Which it says only after a close_notify.
                server.await("DONE");
            }
        }
    }

    @OnEachTransport
    void openSslsServerGetsTheAlertForAWrongName(Rig rig) throws Exception {
        try (OpenSsl server = startServer("")) {
            var probe = echo(rig);
            Pki.dial(rig, Pki.CLIENT, "other.test", address(server), probe);
            server.await("alert certificate unknown");
            assertSays("other.test", probe.expectFailure(SSLHandshakeException.class));
        }
    }

    private static OpenSsl startServer(String flags) {
        return OpenSsl.start(directory, "s_server -accept 127.0.0.1:0 -naccept 1 -Verify 1" + MUTUAL + flags);
    }

    private static InetSocketAddress address(OpenSsl server) throws IOException {
        String line = server.await("ACCEPT");
        return new InetSocketAddress(
                InetAddress.ofLiteral(Rig.HOST), Integer.parseInt(line.substring(line.lastIndexOf(':') + 1)));
    }
}
