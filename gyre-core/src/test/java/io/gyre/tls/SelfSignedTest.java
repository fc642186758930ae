package io.gyre.tls;

import static io.gyre.tls.Pki.assertSays;
import static io.gyre.tls.Pki.dial;
import static io.gyre.tls.Pki.echo;
import static io.gyre.tls.Pki.expectSession;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gyre.contract.OnEachTransport;
import io.gyre.contract.Probe;
import io.gyre.contract.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SelfSignedTest {
    @OnEachTransport
    void servesItsHostsAndNoOthers(Rig rig) throws Exception {
        Identity identity = Identity.selfSigned("*.shop.test", "b\u00fccher.test", "::1");
        Trust trust = Trust.of(identity.chain());
        TlsServer server =
                TlsServer.builder(identity).requireClientCertificate(trust).build();
        TlsClient client = TlsClient.builder(trust).identity(identity).build();
        var address = Pki.serveEcho(rig, server).localAddress();
        for (String host : List.of("www.shop.test", "b\u00fccher.test", "[::1]")) {
            var probe = new Probe<String, String>(rig.loop());
            dial(rig, client, host, address, probe).write("hello");
            expectSession(probe);
            probe.expect("hello");
        }
        var stranger = echo(rig);
        dial(rig, client, "localhost", address, stranger);
        assertSays("localhost", stranger.expectFailure(SSLHandshakeException.class));
    }

    @Test
    void openSslAcceptsIt(@TempDir Path directory) throws Exception {
        var certificate = Identity.selfSigned().chain().getFirst();
        assertEquals(-1, certificate.getBasicConstraints());
        String body = Base64.getMimeEncoder().encodeToString(certificate.getEncoded());
        Files.writeString(
                directory.resolve("own.pem"), "-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----\n");
        OpenSsl.run(
                directory,
                "verify -x509_strict -check_ss_sig -verify_hostname localhost -verify_ip 127.0.0.1 -CAfile own.pem own.pem");
    }

    @Test
    void refusesWhatIsNoHost() {
        assertSays("no host", assertThrows(IllegalArgumentException.class, () -> Identity.selfSigned("no host")));
    }
}
