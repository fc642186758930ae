package io.gyre.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Initializer;
import io.gyre.channel.Server;
import io.gyre.codec.Codecs;
import io.gyre.contract.Probe;
import io.gyre.contract.Rig;
import io.gyre.tls.testing.TestAuthority;
import io.gyre.tls.testing.TestCertificate;
import java.net.SocketAddress;
import java.util.List;
import java.util.Random;

/** The certificates and the small pipelines that the TLS tests share. */
final class Pki {
    static final String TLS12 = "TLSv1.2";
    static final String TLS13 = "TLSv1.3";
    static final List<String> VERSIONS = List.of(TLS13, TLS12);

    static final TestAuthority AUTHORITY = new TestAuthority();
    static final TestCertificate LOCALHOST = AUTHORITY.localhost();
    static final TlsServer SERVER = TlsServer.of(LOCALHOST.identity());
    static final TlsClient CLIENT = TlsClient.of(AUTHORITY.trust());

    private Pki() {}

    /** A probe that echoes lines as well. */
    static Probe<String, String> echo(Rig rig) {
        return new Probe<String, String>(rig.loop()).whenMessage(Channel::write);
    }

    static Initializer<Buffer, Buffer, String> lines(TlsServer tls, Probe<String, String> probe) {
        return pipeline -> pipeline.add(tls.newStage()).add(Codecs.lines()).handle(probe);
    }

    static Server serveEcho(Rig rig, TlsServer tls) throws Exception {
        return rig.serve(pipeline -> pipeline.add(tls.newStage()).handle(Channel::write));
    }

    static Channel<String> dial(Rig rig, TlsClient tls, String host, SocketAddress to, Probe<String, String> probe)
            throws Exception {
        return Rig.await(rig.client()
                .pipeline(pipeline ->
                        pipeline.add(tls.newStage(host, 0)).add(Codecs.lines()).handle(probe))
                .connect(to));
    }

    static TlsSession expectSession(Probe<?, ?> probe) throws Exception {
        return assertInstanceOf(TlsSession.class, probe.trace().next());
    }

    static void assertSays(String expected, Throwable error) {
        assertTrue(String.valueOf(error.getMessage()).contains(expected), () -> error + " does not say " + expected);
    }

    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    static byte[] utf8(String text) {
        return text.getBytes(UTF_8);
    }
}
