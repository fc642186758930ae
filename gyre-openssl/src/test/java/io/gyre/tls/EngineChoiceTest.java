package io.gyre.tls;

import static io.gyre.tls.Pki.AUTHORITY;
import static io.gyre.tls.Pki.LOCALHOST;
import static io.gyre.tls.Pki.assertSays;
import static io.gyre.tls.Pki.echo;
import static io.gyre.tls.Pki.expectSession;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.ServerBootstrap;
import io.gyre.sim.Simulation;
import io.gyre.tls.testing.TestAuthority.KeyType;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.Security;
import java.security.interfaces.RSAPrivateKey;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.Test;

/** Which engine a server or a client gets, and the reason that it keeps. */
class EngineChoiceTest extends EngineRig {
    /** Returns the engines that the two ends of a connection got. */
    private List<String> enginesOf(TlsServer server, TlsClient client) throws Exception {
        var accepting = echo(rig);
        var dialling = echo(rig);
        Pki.dial(
                rig,
                client,
                "localhost",
                rig.serve(Pki.lines(server, accepting)).localAddress(),
                dialling);
        return List.of(
                expectSession(accepting).engineName(), expectSession(dialling).engineName());
    }

    private static void expectJdkOrRefusal(String reason, Supplier<TlsServer.Builder> builder) {
        TlsEngine automatic = builder.get().build().engine();
        assertEquals("jdk", automatic.name());
        assertThat(automatic.passedOver())
                .singleElement()
                .asString()
                .startsWith("openssl")
                .contains(reason);

        TlsServer.Builder named = builder.get().engine(TlsEngine.named("openssl"));
        assertSays(reason, assertThrows(UnsupportedOperationException.class, named::build));
    }

    /** Core's TLS tests rely on this, when they run in this module. */
    @Test
    void openSslIsTheDefault() throws Exception {
        assertEquals(List.of("openssl", "openssl"), enginesOf(Pki.SERVER, Pki.CLIENT));
        assertEquals(List.of(), Pki.SERVER.engine().passedOver());
        assertThat(TlsEngine.probeAll().getFirst().toString()).startsWith("openssl: available: OpenSSL 3");
    }

    @Test
    void theJdkCanBeAskedFor() throws Exception {
        assertEquals(List.of("jdk", "openssl"), enginesOf(server("jdk").build(), Pki.CLIENT));
        assertEquals(
                List.of("openssl", "jdk"), enginesOf(Pki.SERVER, client("jdk").build()));
    }

    @Test
    void aUsersContextNeedsTheJdk() {
        expectJdkOrRefusal("SSLContext", () -> TlsServer.builder(LOCALHOST.sslContext()));
        assertEquals(
                "jdk",
                TlsClient.builder(AUTHORITY.sslContext()).build().engine().name());
    }

    @Test
    void aKeyThatCannotBeExportedNeedsTheJdk() {
        var certificate = AUTHORITY.issue(KeyType.RSA, "localhost");
        var sealed = Identity.of(new SealedKey((RSAPrivateKey) certificate.key()), certificate.chain());
        expectJdkOrRefusal("cannot be exported", () -> TlsServer.builder(List.of(LOCALHOST.identity(), sealed)));
    }

    private record SealedKey(RSAPrivateKey key) implements RSAPrivateKey {
        @Override
        public byte[] getEncoded() {
            return null;
        }

        @Override
        public String getFormat() {
            return null;
        }

        @Override
        public String getAlgorithm() {
            return key.getAlgorithm();
        }

        @Override
        public BigInteger getModulus() {
            return key.getModulus();
        }

        @Override
        public BigInteger getPrivateExponent() {
            return key.getPrivateExponent();
        }
    }

    @Test
    void aSettingThatLibsslCannotHonourNeedsTheJdk() {
        String cbc = "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256";
        Map<String, Consumer<SSLParameters>> changes = Map.of(
                cbc,
                p -> p.setCipherSuites(new String[] {SUITES.getFirst(), cbc}),
                "ffdhe2048",
                p -> p.setNamedGroups(new String[] {"ffdhe2048"}),
                "TLSv1.1",
                p -> p.setProtocols(new String[] {"TLSv1.2", "TLSv1.1"}),
                "signatureSchemes",
                p -> p.setSignatureSchemes(new String[] {"ecdsa_secp256r1_sha256"}),
                "SNIMatchers",
                p -> p.setSNIMatchers(List.of(SNIHostName.createSNIMatcher("localhost"))),
                "needClientAuth",
                p -> p.setNeedClientAuth(true),
                "maximumPacketSize",
                p -> p.setMaximumPacketSize(2000));
        changes.forEach((reason, change) -> expectJdkOrRefusal(
                reason, () -> TlsServer.builder(LOCALHOST.identity()).parameters(change)));

        TlsClient trusting = TlsClient.builder(AUTHORITY.trust())
                .parameters(p -> p.setEndpointIdentificationAlgorithm(""))
                .build();
        assertEquals("jdk", trusting.engine().name());
    }

    @Test
    void aRestrictionOfTheJvmsThatLibsslWouldIgnoreNeedsTheJdk() {
        // The JDK reads the property once, and has done so by now.
        assertEquals("openssl", Pki.SERVER.engine().name());
        String property = "jdk.tls.disabledAlgorithms";
        String usual = Security.getProperty(property);
        Security.setProperty(property, usual + ", x25519");
        try {
            expectJdkOrRefusal(property, () -> TlsServer.builder(LOCALHOST.identity()));
        } finally {
            Security.setProperty(property, usual);
        }
    }

    @Test
    void suitesAndGroupsAreHonouredAndAMissingKeyShareIsAskedFor() throws Exception {
        // No client sends a share for this group unasked, so the server has to send a HelloRetryRequest.
        TlsServer tls = server("openssl", SUITES.get(2), false)
                .parameters(p -> p.setNamedGroups(new String[] {"secp384r1"}))
                .build();
        for (String engine : ENGINES) {
            var probe = echo(rig);
            Pki.dial(
                    rig,
                    client(engine).build(),
                    "localhost",
                    Pki.serveEcho(rig, tls).localAddress(),
                    probe);
            assertEquals(SUITES.get(2), expectSession(probe).cipherSuite());
        }
    }

    @Test
    void aConnectionWhoseParametersDifferGetsTheJdk() throws Exception {
        var strict = new AtomicBoolean();
        Consumer<SSLParameters> change = p -> {
            if (strict.get()) {
                p.setProtocols(new String[] {Pki.TLS13});
            }
        };
        TlsServer server = server("auto").parameters(change).build();
        TlsClient client = client("auto").parameters(change).build();
        TlsClient named = client("openssl").parameters(change).build();
        assertEquals(List.of("openssl", "openssl"), enginesOf(server, client));
        strict.set(true);
        assertEquals(List.of("jdk", "jdk"), enginesOf(server, client));
        assertThrows(UnsupportedOperationException.class, () -> named.newStage("localhost", 0));
    }

    @Test
    void aRotationChoosesAgainAndOneThatIsRefusedChangesNothing() throws Exception {
        TlsServer automatic = server("auto").build();
        automatic.rotate(LOCALHOST.sslContext());
        assertEquals("jdk", automatic.engine().name());

        TlsServer named = server("openssl").build();
        assertThrows(UnsupportedOperationException.class, () -> named.rotate(LOCALHOST.sslContext()));
        named.rotate(AUTHORITY.localhost().identity());
        assertEquals(List.of("openssl", "openssl"), enginesOf(named, Pki.CLIENT));
    }

    @Test
    void aSimulatedConnectionNeedsTheJdk() {
        Simulation.run(1, simulation -> {
            new ServerBootstrap()
                    .group(simulation.host("server").group())
                    .childPipeline(
                            pipeline -> pipeline.add(Pki.SERVER.newStage()).handle(Channel::write))
                    .bind(443)
                    .sync();
            assertEquals("jdk", handshake(simulation, Pki.CLIENT).engineName());
            TlsClient named = client("openssl").build();
            assertSays(
                    "simulation",
                    assertThrows(UnsupportedOperationException.class, () -> handshake(simulation, named)));
        });
    }

    private static TlsSession handshake(Simulation simulation, TlsClient tls) throws Exception {
        Channel<Buffer> channel = new Bootstrap()
                .group(simulation.host("client").group())
                .pipeline(
                        pipeline -> pipeline.add(tls.newStage("localhost", 443)).handle(Channel::write))
                .connect("server", 443)
                .sync();
        return Tls.handshake(channel).sync();
    }

    @Test
    void withoutNativeAccessItIsTheJdkAndTheJvmPrintsNoWarning() throws Exception {
        assertThat(report())
                .isEqualTo("jdk [openssl: unavailable: native access is not enabled; start java with"
                        + " --enable-native-access=ALL-UNNAMED]");
    }

    private static String report() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var builder = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), Report.class.getName());
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        Process child = builder.redirectErrorStream(true).start();
        try (var output = child.inputReader()) {
            child.getOutputStream().close();
            return output.readAllAsString().strip();
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    static final class Report {
        private Report() {}

        public static void main(String[] args) {
            TlsEngine engine = TlsEngine.auto();
            System.out.println(engine + " " + engine.passedOver());
        }
    }
}
