package io.gyre.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.tls.TlsEngine;
import io.gyre.tls.testing.TestAuthority;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class EchoTest {
    @ParameterizedTest
    @MethodSource("io.gyre.cli.Gyre#transports")
    @DisabledOnOs(value = OS.WINDOWS, disabledReason = "there is no SIGTERM")
    void echoesLinesAndOnSigtermDeliversWhatItOwes(String transport) throws Exception {
        try (var gyre = new Gyre("echo", "--port", "0", "--transport", transport, "--threads", "2");
                Socket slow = new Socket()) {
            assertThat(gyre.readyLine()).startsWith("echo of lines").endsWith("(" + transport + ", 2 loops)");
            assertThat(gyre.exchange("a\r\n\u00c3\u00a9\n\nlast")).isEqualTo("a\n\u00c3\u00a9\n\nlast\n");

            slow.setReceiveBufferSize(4096);
            slow.setSoTimeout(Gyre.PATIENCE_MILLIS);
            slow.connect(new InetSocketAddress(Gyre.LOOPBACK, gyre.port()));
            byte[] line = ("x".repeat(1 << 20) + "\n").getBytes(UTF_8);
            slow.getOutputStream().write(line);
            // The first byte shows that the whole reply has been queued.
            assertThat(slow.getInputStream().read()).isEqualTo('x');
            gyre.terminate();
            assertThat(slow.getInputStream().transferTo(OutputStream.nullOutputStream()))
                    .isEqualTo(line.length - 1);
            slow.shutdownOutput();
            assertThat(gyre.result()).isEqualTo(new Gyre.Result(128 + 15, List.of(), List.of()));
        }
    }

    @Test
    void aClientPastMaxConnectionsWaitsUntilAnotherLeaves() throws Exception {
        try (var gyre = new Gyre("echo", "--port", "0", "--format", "raw", "--threads", "1", "--max-connections", "1");
                Socket first = gyre.connect();
                Socket second = gyre.connect()) {
            second.getOutputStream().write('2');
            for (int round = 0; round < 100; round++) {
                first.getOutputStream().write('1');
                assertThat(first.getInputStream().read()).isEqualTo('1');
            }
            assertThat(second.getInputStream().available()).isZero();
            first.shutdownOutput();
            assertThat(second.getInputStream().read()).isEqualTo('2');
        }
    }

    @Test
    void echoesTheBodyOfAnHttpRequestOrElseItsTarget() throws Exception {
        try (var gyre = new Gyre("echo", "--port=0", "--threads=1", "--format=http")) {
            String post = "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 3\r\n\r\nabc";
            String get = "GET /%20\u00ff?a HTTP/1.1\r\nHost: h\r\n\r\n";
            String head = "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: %d\r\nDate\r\n\r\n";
            assertThat(gyre.exchange(post + get).replaceAll("Date: .* GMT", "Date"))
                    .isEqualTo(head.formatted(3) + "abc" + head.formatted(7) + "/%20\u00ff?a");
        }
    }

    @Test
    void badInputCostsOneConnectionAndOneLine() throws Exception {
        try (var gyre = new Gyre("echo", "--port=0", "--threads=1", "--format=frames")) {
            assertThat(gyre.readyLine()).endsWith(", 1 loop)");
            assertThat(gyre.exchange("\0\0\0\2ok\177\0\0\0")).isEqualTo("\0\0\0\2ok");
            assertThat(gyre.exchange("\0\0\0\0\0\0\0\1\n")).isEqualTo("\0\0\0\0\0\0\0\1\n");
            gyre.terminate();
            assertThat(gyre.result().errors()).singleElement().asString().contains("maxFrameBytes");
        }
    }

    @Test
    void rawBytesComeBackAndShowInTheStatistics() throws Exception {
        try (var gyre = new Gyre("echo", "--port=0", "--threads=1", "--format=raw", "--stats")) {
            assertThat(gyre.exchange("\u00ff\r\n\0")).isEqualTo("\u00ff\r\n\0");
            String line;
            do {
                line = gyre.nextLine();
                assertThat(line).matches("time=\\S+ loop=0( [a-z_]+=[0-9.]+)+");
            } while (!line.endsWith(" closed=1"));
            assertThat(line).contains(" channels=0 ", " in=4 out=4 ");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "jdk"})
    void echoesThroughTls(String engine, @TempDir Path directory) throws Exception {
        var authority = new TestAuthority();
        var localhost = authority.localhost();
        String chain = "--tls-cert=" + localhost.writeChain(directory.resolve("chain.pem"));
        String key = "--tls-key=" + localhost.writeKey(directory.resolve("key.pem"));
        try (var gyre = new Gyre("echo", "--port=0", chain, key, "--tls-engine", engine);
                Socket client = authority
                        .sslContext()
                        .getSocketFactory()
                        .createSocket(gyre.connect(), "localhost", gyre.port(), true)) {
            assertThat(gyre.readyLine()).startsWith("TLS echo of lines");
            // The engines differ in the suite that they prefer.
            assertThat(((SSLSocket) client).getSession().getCipherSuite())
                    .contains(TlsEngine.named(engine).name().equals("jdk") ? "AES_256" : "AES_128");
            client.getOutputStream().write("secret\r\n".getBytes(UTF_8));
            assertThat(client.getInputStream().readNBytes(7)).asString(UTF_8).isEqualTo("secret\n");
        }
    }
}
