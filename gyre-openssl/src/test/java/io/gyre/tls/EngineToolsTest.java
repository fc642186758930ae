package io.gyre.tls;

import static io.gyre.tls.Pki.AUTHORITY;
import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.TLS13;
import static io.gyre.tls.Pki.expectSession;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gyre.channel.Server;
import io.gyre.contract.Probe;
import io.gyre.contract.Probe.Life;
import io.gyre.contract.Rig;
import io.gyre.openssl.NeedsLibssl;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Both engines against the openssl program and curl. */
class EngineToolsTest extends EngineRig {
    private static final String ALICES_FILES = " -CAfile ca.pem -cert alice.pem -cert_chain alice.pem -key alice.key";

    @TempDir
    static Path directory;

    @BeforeAll
    static void writeFiles() throws IOException {
        AUTHORITY.writeCertificate(directory.resolve("ca.pem"));
        LOCALHOST.writeChain(directory.resolve("server.pem"));
        LOCALHOST.writeKey(directory.resolve("server.key"));
        ALICE.writeChain(directory.resolve("alice.pem"));
        ALICE.writeKey(directory.resolve("alice.key"));
    }

    @ParameterizedTest
    @FieldSource("ENGINES")
    void servesOpenSslsClient(String engine) throws Exception {
        for (String suite : SUITES) {
            for (boolean mutual : List.of(false, true)) {
                TlsServer tls = server(engine, suite, mutual).build();
                talkToClient(tls, suite, mutual, " -sess_out session.pem", "New,");
                talkToClient(tls, suite, mutual, " -sess_in session.pem", "Reused,");
                if (!versionOf(suite).equals(TLS13)) {
                    talkToClient(tls, suite, mutual, " -no_ticket", "New,");
                }
            }
        }
    }

    private void talkToClient(TlsServer tls, String suite, boolean mutual, String flags, String kind) throws Exception {
        var probe = Pki.echo(rig);
        String command = "s_client -connect 127.0.0.1:"
                + rig.serve(Pki.lines(tls, probe)).port() + " -servername localhost -verify_return_error" + ALICES_FILES
                + flags;
        try (OpenSsl client = OpenSsl.start(directory, command)) {
            client.send("before");
            client.await("before");
            if (versionOf(suite).equals(TLS13)) {
                // This command updates its key, and asks the server to do the same.
                client.send("K");
                client.await("KEYUPDATE");
            }
            client.send("after");
            client.await("after");
            client.expectSuccess();
            client.expectSaid(kind);
        }
        TlsSession session = expectSession(probe);
        assertEquals(suite, session.cipherSuite());
        assertEquals(mutual, session.peerCertificates().contains(ALICE.certificate()));
        probe.expect("before", "after", Life.END, Life.CLOSED);
    }

    @ParameterizedTest
    @FieldSource("ENGINES")
    void talksToOpenSslsServer(String engine) throws Exception {
        for (String suite : SUITES) {
            // The padding is for the records of TLS 1.3, and small records split its tickets.
            for (String flags : List.of(
                    " -Verify 2 -verify_return_error -record_padding 256 -max_send_frag 512",
                    " -num_tickets 0 -no_ticket -no_cache")) {
                TlsClient tls = client(engine)
                        .identity(ALICE.identity())
                        .versions(versionOf(suite))
                        .parameters(parameters -> parameters.setCipherSuites(new String[] {suite}))
                        .build();
                String command =
                        "s_server -accept 127.0.0.1:0 -naccept 2 -CAfile ca.pem -cert server.pem -key server.key";
                try (OpenSsl server = OpenSsl.start(directory, command + flags)) {
                    String line = server.await("ACCEPT");
                    int port = Integer.parseInt(line.substring(line.lastIndexOf(':') + 1));
                    var address = new InetSocketAddress(InetAddress.ofLiteral(Rig.HOST), port);
                    long first = talkToServer(tls, server, address, suite);
                    long second = talkToServer(tls, server, address, suite);
                    assertEquals(!flags.contains("-no_ticket"), first == second, suite + flags + ": resumed");
                }
            }
        }
    }

    /** Returns the session's creation time. */
    private long talkToServer(TlsClient tls, OpenSsl server, InetSocketAddress address, String suite) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        var channel = Pki.dial(rig, tls, "localhost", address, probe);
        channel.write("from gyre");
        server.await("from gyre");
        server.send("from openssl");
        TlsSession session = expectSession(probe);
        assertEquals(suite, session.cipherSuite());
        probe.expect("from openssl");
        Rig.await(channel.close());
        server.await("DONE");
        long created = session.sslSession().getCreationTime();
        Rig.until("the clock has moved", () -> System.currentTimeMillis() > created);
        return created;
    }

    @ParameterizedTest
    @FieldSource("ENGINES")
    void servesCurl(String engine) throws Exception {
        String body = "y".repeat(100_000);
        for (String suite : SUITES) {
            for (boolean mutual : List.of(false, true)) {
                // With no length given, only a close_notify tells curl that the body is whole.
                var probe = new Probe<String, String>(rig.loop()).whenMessage((channel, line) -> {
                    if (line.isEmpty()) {
                        List.of("HTTP/1.0 200 OK\r", "\r", body).forEach(channel::write);
                        var _ = channel.close();
                    }
                });
                Server server =
                        rig.serve(Pki.lines(server(engine, suite, mutual).build(), probe));
                assertEquals(body + "\n", curl(server.port()));
                assertEquals(suite, expectSession(probe).cipherSuite());
            }
        }
    }

    private static String curl(int port) throws Exception {
        String command = "curl -q -sS --max-time 20 --noproxy * --cacert ca.pem --cert alice.pem --key alice.key"
                + " https://127.0.0.1:" + port;
        Process curl = null;
        try {
            curl = new ProcessBuilder(command.split(" ", -1))
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException e) {
            NeedsLibssl.missing("curl", e);
        }
        try (var output = curl.inputReader()) {
            curl.getOutputStream().close();
            String said = output.readAllAsString();
            assertEquals(0, curl.waitFor(), said);
            return said;
        }
    }
}
