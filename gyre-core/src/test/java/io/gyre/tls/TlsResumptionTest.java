package io.gyre.tls;

import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.TLS13;
import static io.gyre.tls.Pki.VERSIONS;
import static io.gyre.tls.Pki.assertSays;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.gyre.channel.Server;
import io.gyre.codec.Codecs;
import io.gyre.contract.OnEachTransport;
import io.gyre.contract.Rig;
import java.nio.file.Path;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.io.TempDir;

/** OpenSSL is the client here, because it will offer a session under any name. */
class TlsResumptionTest {
    @TempDir
    Path directory;

    private static Server serveNames(Rig rig, TlsServer tls) throws Exception {
        return rig.serve(pipeline -> pipeline.add(tls.newStage())
                .add(Codecs.lines())
                .handle((channel, _) ->
                        channel.write("asked for " + Tls.session(channel).serverName())));
    }

    private OpenSsl connect(Server server, String version, String name, String session) {
        return OpenSsl.start(
                directory,
                "s_client -connect 127.0.0.1:" + server.port() + (version.equals(TLS13) ? " -tls1_3" : " -tls1_2")
                        + (name == null ? " -noservername " : " -servername " + name + " ") + session + " session");
    }

    private void expect(String kind, Server server, String version, String name, String session) throws Exception {
        try (OpenSsl client = connect(server, version, name, session)) {
            String summary = client.await(", Cipher is");
            assertEquals(kind, summary.substring(0, summary.indexOf(',')), version + " as " + name);
            client.send("who");
            assertEquals("asked for " + name, client.await("asked for"));
            client.expectSuccess();
        }
    }

    @OnEachTransport
    void aSessionResumesOnlyUnderItsOwnName(Rig rig) throws Exception {
        Server server = serveNames(rig, Pki.SERVER);
        for (String version : VERSIONS) {
            expect("New", server, version, "one.test", "-sess_out");
            expect("New", server, version, "two.test", "-sess_in");
            expect("New", server, version, null, "-sess_in");
            expect("Reused", server, version, "one.test", "-sess_in");

            expect("New", server, version, null, "-sess_out");
            expect("New", server, version, "one.test", "-sess_in");
            expect("Reused", server, version, null, "-sess_in");
        }
    }

    @OnEachTransport
    void aContextOfTheUsersKeepsNamesApartToo(Rig rig) throws Exception {
        TlsServer tls = TlsServer.builder(LOCALHOST.sslContext()).build();
        Server server = serveNames(rig, tls);
        for (String version : VERSIONS) {
            expect("New", server, version, "one.test", "-sess_out");
            expect("New", server, version, "two.test", "-sess_in");

            var probe = Pki.echo(rig);
            try (OpenSsl _ = connect(rig.serve(Pki.lines(tls, probe)), version, null, "-sess_in")) {
                assertSays("named no server", probe.expectFailure(SSLHandshakeException.class));
                assertNull(Tls.session(probe.channel()));
            }
        }
    }
}
