package io.gyre.tls;

import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.expectSession;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import io.gyre.contract.Probe;
import io.gyre.contract.Probe.Life;
import io.gyre.contract.Rig;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each engine against the other, and OpenSSL's against itself. */
class EnginePairsTest extends EngineRig {
    private static final String LONG_LINE = "x".repeat(70_000);

    private record Sessions(TlsSession server, TlsSession client) {
        List<Long> creationTimes() {
            return List.of(
                    server.sslSession().getCreationTime(), client.sslSession().getCreationTime());
        }
    }

    /** Both sides write before the handshake, so whichever sends the last Finished has data in the same segment. */
    private Sessions converse(TlsServer tls, TlsClient client) throws Exception {
        var accepting = Pki.echo(rig).whenOpen(channel -> channel.write("greeting"));
        var dialling = new Probe<String, String>(rig.loop()).whenOpen(channel -> channel.write(LONG_LINE));
        var channel = Pki.dial(
                rig, client, "localhost", rig.serve(Pki.lines(tls, accepting)).localAddress(), dialling);
        var sessions = new Sessions(expectSession(accepting), expectSession(dialling));
        dialling.expect("greeting", LONG_LINE);
        var _ = channel.shutdownOutput();
        accepting.expect(LONG_LINE, Life.END, Life.CLOSED);
        dialling.expect(Life.END, Life.CLOSED);
        // So that a session made later cannot have the same creation time.
        long now = System.currentTimeMillis();
        Rig.until("the clock has moved", () -> System.currentTimeMillis() > now);
        return sessions;
    }

    @ParameterizedTest
    @CsvSource({"openssl, openssl", "openssl, jdk", "jdk, openssl"})
    void everySuiteWorksInFullAndResumedWithAndWithoutAClientCertificate(String ofServer, String ofClient)
            throws Exception {
        for (String suite : SUITES) {
            for (boolean mutual : List.of(false, true)) {
                TlsServer server =
                        server(ofServer, suite, mutual).alpn(List.of("b", "a")).build();
                TlsClient client = client(ofClient)
                        .identity(ALICE.identity())
                        .alpn(List.of("a", "b"))
                        .build();
                Sessions first = converse(server, client);
                Sessions second = converse(server, client);
                for (Sessions each : List.of(first, second)) {
                    assertEquals(List.of(ofServer, versionOf(suite), suite, "b", "localhost"), facts(each.server));
                    assertEquals(List.of(ofClient, versionOf(suite), suite, "b", "localhost"), facts(each.client));
                    assertEquals(mutual ? ALICE.chain() : List.of(), each.server.peerCertificates());
                    assertEquals(LOCALHOST.chain(), each.client.peerCertificates());
                }
                assertArrayEquals(
                        LOCALHOST.chain().toArray(), first.server.sslSession().getLocalCertificates());
                assertEquals(first.creationTimes(), second.creationTimes(), suite + " is resumed");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"openssl, openssl", "openssl, jdk", "jdk, openssl"})
    void aServerLearnsThatItsCertificateHasExpired(String ofServer, String ofClient) throws Exception {
        TlsServer tls = TlsServer.builder(
                        Pki.AUTHORITY.issueExpired("localhost").identity())
                .engine(TlsEngine.named(ofServer))
                .build();
        for (String version : Pki.VERSIONS) {
            var accepting = Pki.echo(rig);
            var dialling = Pki.echo(rig);
            var address = rig.serve(Pki.lines(tls, accepting)).localAddress();
            Pki.dial(rig, client(ofClient).versions(version).build(), "localhost", address, dialling);
            Pki.assertSays("validity check failed", dialling.expectFailure(SSLHandshakeException.class));
            Pki.assertSays("Received fatal alert: certificate_", accepting.expectFailure(SSLHandshakeException.class));
        }
    }

    private static List<String> facts(TlsSession session) {
        return List.of(
                session.engineName(),
                session.version(),
                session.cipherSuite(),
                session.applicationProtocol(),
                session.serverName());
    }

    @Test
    void aClientDoesNotResumeASessionThatWasInvalidated() throws Exception {
        TlsServer server = server("openssl").build();
        TlsClient client = client("openssl").build();
        Sessions first = converse(server, client);
        first.client.sslSession().invalidate();
        assertNotEquals(first.creationTimes(), converse(server, client).creationTimes());
    }
}
