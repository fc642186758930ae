package io.gyre.tls;

import static io.gyre.tls.Pki.AUTHORITY;
import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.TLS13;
import static io.gyre.tls.Pki.VERSIONS;
import static io.gyre.tls.Pki.assertSays;
import static io.gyre.tls.Pki.echo;
import static io.gyre.tls.Pki.expectSession;
import static io.gyre.tls.Pki.lines;
import static io.gyre.tls.Pki.serveEcho;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gyre.channel.Server;
import io.gyre.contract.OnEachTransport;
import io.gyre.contract.Rig;
import io.gyre.tls.testing.TestAuthority;
import io.gyre.tls.testing.TestAuthority.KeyType;
import io.gyre.tls.testing.TestCertificate;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.Test;

/** Which certificate is shown, and which are admitted. */
class TlsCertificateTest {
    private static final TestCertificate RSA = AUTHORITY.issue(KeyType.RSA, "localhost");
    private static final TestCertificate ED25519 = AUTHORITY.issue(KeyType.ED25519, "localhost");
    private static final TestCertificate ALICE = AUTHORITY.intermediate().issue("alice");

    private static void expectShown(TestCertificate expected, TlsPeer peer) throws Exception {
        peer.expectEcho("hello");
        assertEquals(expected.chain(), List.of(peer.socket().getSession().getPeerCertificates()));
    }

    private static TlsServer serverOf(TestCertificate... certificates) {
        return TlsServer.builder(
                        Stream.of(certificates).map(TestCertificate::identity).toList())
                .build();
    }

    @OnEachTransport
    void theServerPicksACertificateByName(Rig rig) throws Exception {
        var wildcard = AUTHORITY.issue("*.example.test");
        var exact = AUTHORITY.intermediate().issue("shop.example.test");
        Server server = serveEcho(rig, serverOf(LOCALHOST, wildcard, exact));
        for (String version : VERSIONS) {
            expectShown(exact, askFor("SHOP.example.test", TlsPeer.connect(rig, server, version)));
            expectShown(wildcard, askFor("www.example.test", TlsPeer.connect(rig, server, version)));
            expectShown(LOCALHOST, askFor("a.b.example.test", TlsPeer.connect(rig, server, version)));
            expectShown(LOCALHOST, TlsPeer.connect(rig, server, version));
        }
    }

    private static TlsPeer askFor(String name, TlsPeer peer) {
        return peer.with(parameters -> parameters.setServerNames(List.of(new SNIHostName(name))));
    }

    @OnEachTransport
    void theServerPicksTheTypeOfKeyThatTheClientCanUse(Rig rig) throws Exception {
        Server server = serveEcho(rig, serverOf(RSA, ED25519));
        for (String version : VERSIONS) {
            expectShown(RSA, accepting("rsa_pss_rsae_sha256", TlsPeer.connect(rig, server, version)));
            expectShown(ED25519, accepting("ed25519", TlsPeer.connect(rig, server, version)));
        }
    }

    private static TlsPeer accepting(String scheme, TlsPeer peer) {
        // The second is for the authority's signatures.
        return peer.with(parameters -> parameters.setSignatureSchemes(new String[] {scheme, "ecdsa_secp256r1_sha256"}));
    }

    @OnEachTransport
    void aRequiredClientCertificateIsVerifiedAndVisible(Rig rig) throws Exception {
        var tls = TlsServer.builder(LOCALHOST.identity())
                .requireClientCertificate(AUTHORITY.trust())
                .build();
        for (String version : VERSIONS) {
            var client = TlsClient.builder(AUTHORITY.trust()).versions(version);
            expectRejected(rig, tls, client.build());
            expectRejected(
                    rig,
                    tls,
                    client.identity(new TestAuthority().issue("alice").identity())
                            .build());
            TlsSession session =
                    admitted(rig, tls, client.identity(ALICE.identity()).build());
            assertEquals(ALICE.chain(), session.peerCertificates());
            assertEquals("localhost", session.serverName());
        }
    }

    @OnEachTransport
    void aRequestedClientCertificateMayBeAbsentButNotWrong(Rig rig) throws Exception {
        var tls = TlsServer.builder(LOCALHOST.identity())
                .requestClientCertificate(AUTHORITY.trust())
                .build();
        var client = TlsClient.builder(AUTHORITY.trust());
        assertEquals(List.of(), admitted(rig, tls, client.build()).peerCertificates());
        expectRejected(
                rig,
                tls,
                client.identity(AUTHORITY.issueExpired("alice").identity()).build());
    }

    private static TlsSession admitted(Rig rig, TlsServer server, TlsClient client) throws Exception {
        var probe = echo(rig);
        var channel = Pki.dial(
                rig, client, "localhost", rig.serve(lines(server, probe)).localAddress(), echo(rig));
        TlsSession session = expectSession(probe);
        // A round trip, by which the client has its session ticket.
        var _ = channel.shutdownOutput();
        Rig.await(channel.closeFuture());
        return session;
    }

    private static void expectRejected(Rig rig, TlsServer server, TlsClient client) throws Exception {
        var accepting = echo(rig);
        var channel = Pki.dial(
                rig, client, "localhost", rig.serve(lines(server, accepting)).localAddress(), echo(rig));
        channel.write("let me in");
        accepting.expectFailure(SSLException.class);
        assertSays("Received fatal alert", assertThrows(SSLException.class, () -> Rig.await(channel.closeFuture())));
    }

    @OnEachTransport
    void rotationAppliesToNewConnectionsEvenThoseThatCouldResume(Rig rig) throws Exception {
        TlsServer tls = serverOf(LOCALHOST);
        Server server = serveEcho(rig, tls);
        SSLContext returning = AUTHORITY.sslContext();
        TlsPeer old = TlsPeer.client(rig.connect(server), returning, TLS13);
        expectShown(LOCALHOST, old);

        var renewed = AUTHORITY.localhost();
        tls.rotate(renewed.identity());
        expectShown(renewed, TlsPeer.client(rig.connect(server), returning, TLS13));
        tls.rotate(ED25519.sslContext());
        expectShown(ED25519, TlsPeer.client(rig.connect(server), returning, TLS13));
        old.expectEcho("still here");
    }

    @OnEachTransport
    void aClientThatIsNoLongerTrustedCannotResume(Rig rig) throws Exception {
        var tls = TlsServer.builder(LOCALHOST.identity())
                .requireClientCertificate(AUTHORITY.trust())
                .build();
        var client =
                TlsClient.builder(AUTHORITY.trust()).identity(ALICE.identity()).build();
        long created = admitted(rig, tls, client).sslSession().getCreationTime();
        assertEquals(created, admitted(rig, tls, client).sslSession().getCreationTime(), "a resumed session");

        var successor = new TestAuthority();
        tls.rotate(successor.trust());
        expectRejected(rig, tls, client);
        var bob = successor.issue("bob");
        client.rotate(bob.identity());
        assertEquals(bob.chain(), admitted(rig, tls, client).peerCertificates());
    }

    @Test
    void settingsThatCannotWorkAreRefusedWhenTheyAreMade() {
        var builder = TlsServer.builder(LOCALHOST.identity());
        assertThrows(IllegalArgumentException.class, () -> builder.versions("TLSv1.1"));
        assertThrows(IllegalArgumentException.class, () -> builder.alpn(List.of("")));
        assertThrows(IllegalArgumentException.class, () -> builder.handshakeTimeout(Duration.ZERO));
        builder.parameters(parameters -> parameters.setCipherSuites(new String[] {"NO_SUCH_SUITE"}));
        assertThrows(IllegalArgumentException.class, builder::build);
        assertThrows(IllegalArgumentException.class, () -> TlsServer.builder(List.of()));
        assertThrows(IllegalArgumentException.class, () -> Pki.CLIENT.newStage("", 443));
        assertThrows(IllegalStateException.class, () -> Pki.SERVER.rotate(AUTHORITY.trust()));

        var ofContext = TlsServer.builder(LOCALHOST.sslContext());
        assertThrows(IllegalStateException.class, () -> ofContext.requireClientCertificate(AUTHORITY.trust()));
        assertThrows(IllegalStateException.class, () -> ofContext.build().rotate(ALICE.identity()));
    }
}
