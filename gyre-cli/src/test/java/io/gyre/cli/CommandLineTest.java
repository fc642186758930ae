package io.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.tls.TlsEngine;
import io.gyre.transport.Transport;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest {
    @ParameterizedTest
    @CsvSource(delimiter = ';', quoteCharacter = '"', textBlock = """
            serve; unknown command 'serve'
            echo --prot 1; unknown option '--prot'
            echo 9999; unexpected argument '9999'
            echo --port; --port needs a value
            echo --port=; --port needs a value
            echo --host --port 1; --host needs a value
            echo --port 1 --port=2; --port is given twice
            echo --port 65536; --port must be a number from 0 to 65535, not '65536'
            echo --port=-1; not '-1'
            echo --port http; not 'http'
            echo --threads 0; --threads must be a number from 1
            echo --stats=yes; --stats takes no value
            echo --format line; --format must be one of lines|raw|frames|http|websocket, not 'line'
            echo --transport select; no transport named 'select'
            echo --tls-cert pom.xml; --tls-key FILE is required
            echo --tls-engine jdk; --tls-cert FILE is required
            echo --tls-engine boring; --tls-engine must be one of auto|openssl|jdk
            echo --tls-key pom.xml; --tls-cert FILE is required
            echo --tls-cert none.pem --tls-key pom.xml; 'none.pem', which does not exist
            proxy --listen 127.0.0.1:0; --to HOST:PORT is required
            proxy --listen 8080 --to 127.0.0.1:1; --listen must be HOST:PORT
            proxy --listen ::1:8080 --to 127.0.0.1:1; [IPV6]:PORT
            proxy --listen 127.0.0.1:0 --to 127.0.0.1:0; the port of --to must be a number from 1
            proxy --listen 127.0.0.1:7 --to 127.0.0.1:7; connect to itself
            """)
    void aWrongCommandLineIsExplained(String line, String why) {
        assertThatThrownBy(() -> Main.run(List.of(line.split(" "))))
                .isInstanceOf(UsageException.class)
                .hasMessageContaining(why);
    }

    @Test
    void anIpv6AddressGoesInBrackets() throws UsageException {
        var to = new Option("--to", "HOST:PORT", null, "");
        InetSocketAddress address = new Arguments(List.of(to), List.of("--to=[::1]:80")).address(to, 1);
        assertThat(address).isEqualTo(InetSocketAddress.createUnresolved("::1", 80));
        assertThat(Service.show(address)).isEqualTo("[::1]:80");
    }

    @Test
    void aBadFlagTakesOneLine() throws Exception {
        assertThat(Gyre.run("echo", "--bad\nflag"))
                .isEqualTo(
                        new Gyre.Result(2, List.of(), List.of("gyre: unknown option '--bad flag' (see gyre --help)")));
    }

    @Test
    void aPortInUseTakesOneLine() throws Exception {
        try (var taken = new ServerSocket(0, 1, Gyre.LOOPBACK)) {
            var result = Gyre.run("echo", "--port", String.valueOf(taken.getLocalPort()));
            assertThat(result.status()).isEqualTo(1);
            assertThat(result.errors()).singleElement().asString().contains(":" + taken.getLocalPort(), "in use");
        }
    }

    @Test
    void anUnavailableTransportTakesOneLine() throws Exception {
        var missing = Transport.probeAll().stream()
                .filter(status -> !status.available())
                .findFirst()
                .orElseThrow();
        var result = Gyre.run("echo", "--port", "0", "--transport", missing.name());
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.errors()).singleElement().asString().contains(missing.name(), missing.reason());
    }

    @Test
    void aFileThatIsNoCertificateTakesOneLine() throws Exception {
        var result = Gyre.run("echo", "--port=0", "--tls-cert=pom.xml", "--tls-key=pom.xml");
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.errors()).singleElement().asString().contains("pom.xml", "CERTIFICATE");
    }

    @Test
    void anUnknownHostTakesOneLine(@TempDir Path directory) throws Exception {
        String hosts = "-Djdk.net.hosts.file=" + Files.createFile(directory.resolve("hosts"));
        var launch = List.of(hosts, "-cp", System.getProperty("java.class.path"), Main.class.getName());
        try (var gyre = new Gyre(launch, "echo", "--host=nowhere.invalid", "--port=0")) {
            var result = gyre.result();
            assertThat(result.status()).isEqualTo(1);
            assertThat(result.errors()).singleElement().asString().contains("unknown host", "nowhere.invalid");
        }
    }

    @Test
    void helpListsEveryOption() throws Exception {
        var result = Gyre.run("--help");
        assertThat(result.status()).isZero();
        assertThat(String.join("\n", result.out()))
                .contains("gyre echo", "gyre info", "--to HOST:PORT", "(default: 9999)", "--version", "./gyre example");
    }

    @Test
    void infoListsEachTransportAndThePick() throws Exception {
        var result = Gyre.run("info");
        assertThat(result.errors()).isEmpty();
        assertThat(result.out())
                .containsAll(Transport.probeAll().stream().map(Object::toString).toList())
                .containsAll(TlsEngine.probeAll().stream()
                        .map(engine -> "TLS engine " + engine)
                        .toList())
                .contains("for TLS, auto picks " + TlsEngine.auto())
                .endsWith("auto picks " + Transport.auto());
    }

    @Test
    void infoSaysWhyAutoPassesOverATransportThatWorks() throws Exception {
        assumeTrue(Gyre.transports().anyMatch("epoll"::equals), "needs epoll");
        var withoutNativeAccess = List.of("-cp", System.getProperty("java.class.path"), Main.class.getName());
        try (var gyre = new Gyre(withoutNativeAccess, "info")) {
            assertThat(gyre.result().out())
                    .contains("epoll: available")
                    .anyMatch(line -> line.matches("auto passes over epoll: .*--enable-native-access.*"))
                    .anyMatch(line -> line.matches("for TLS, auto passes over openssl: .*--enable-native-access.*"))
                    .contains("for TLS, auto picks jdk")
                    .endsWith("auto picks nio");
        }
    }
}
