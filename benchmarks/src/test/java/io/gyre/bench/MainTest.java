package io.gyre.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.bench.server.Tether;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int bench(String... args) {
        return Main.run(new PrintWriter(out, true), new PrintWriter(err, true), args);
    }

    @Test
    @EnabledIfSystemProperty(named = "gyre.test.thorough", matches = "true")
    void comparesTwoServersAndLeavesNeitherRunning(@TempDir Path directory) {
        Path chart = directory.resolve("chart.svg");
        int status = bench("stages", "--quick", "--transports", "nio", "--chart", chart.toString());
        assertThat(status).as(err.toString()).isZero();
        assertThat(out.toString()).containsPattern("stages .* Gyre on nio +Netty on nio .*\\d\\.\\d\\dx");
        assertThat(chart).content().contains(">stages<");
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    @EnabledIfSystemProperty(named = "gyre.test.thorough", matches = "true")
    void comparesUdpEchoesWithNettyJoiningItsRepliesAndNot() {
        assertThat(bench("udp", "--quick", "--transports", "epoll"))
                .as(err.toString())
                .isZero();
        assertThat(out.toString())
                .containsPattern("udp .* Gyre on epoll +Netty on epoll .*\\d\\.\\d\\dx")
                .containsPattern("udp .* Gyre on epoll +Netty joined on epoll .*\\d\\.\\d\\dx");
    }

    @Test
    @EnabledIfSystemProperty(named = "gyre.test.thorough", matches = "true")
    void comparesRedisClientsAndLeavesNothingRunning() {
        int status = bench("client", "--quick", "--transports", "nio");
        assumeTrue(
                Boolean.getBoolean("gyre.test.requireTools") || !err.toString().contains("Cannot run program"),
                "redis-server is not installed");
        assertThat(status).as(err.toString()).isZero();
        assertThat(out.toString()).containsPattern("client .* Gyre on nio +Lettuce on nio .*\\d\\.\\d\\dx");
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    @Test
    @EnabledIfSystemProperty(named = "gyre.test.thorough", matches = "true")
    void comparesProxiesAndLeavesNothingRunning() {
        int status = bench("proxy", "--quick", "--transports", "nio");
        assumeTrue(
                Boolean.getBoolean("gyre.test.requireTools") || !err.toString().contains("Cannot run program"),
                "haproxy is not installed");
        assertThat(status).as(err.toString()).isZero();
        assertThat(out.toString()).containsPattern("proxy .* Gyre on nio +HAProxy on epoll .*\\d\\.\\d\\dx");
        assertThat(ProcessHandle.current().descendants()).isEmpty();
    }

    @Test
    void aServerThatCannotStartFailsTheRunInItsOwnWords() {
        assertThat(bench("start", "--transports", "nio", "--jvm-option=-XX:+NoSuchFlag"))
                .isOne();
        assertThat(err.toString()).contains("start failed: Gyre on nio", "NoSuchFlag");
    }

    @Test
    void aChildEndsWhenItsParentIsGone() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classes = System.getProperty("java.class.path");
        Process child = new ProcessBuilder(
                        java, "-cp", classes, Tether.class.getName(), "io.gyre.bench.server.GyreServer", "nio", "raw")
                .start();
        try {
            assertThat(child.inputReader().readLine()).startsWith("listening on");
            child.getOutputStream().close();
            assertThat(child.waitFor(60, TimeUnit.SECONDS)).isTrue();
        } finally {
            child.destroyForcibly().waitFor();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            nothing                  | unknown workload 'nothing'
            --rounds=0               | --rounds must be at least 1
            --transports=nio,pigeon  | unknown transport 'pigeon'
            --chart=no/such/file.svg | --chart cannot write to
            --loud                   | Unknown option
            """)
    void aWrongCommandLineIsRefusedBeforeAnythingRuns(String argument, String complaint) {
        assertThat(bench(argument)).isEqualTo(2);
        assertThat(err.toString()).contains(complaint).hasLineCount(1);
    }

    @Test
    void anUnknownBaselineIsRefusedBeforeAnythingRuns() {
        // With no transport named, a machine without io_uring would first say that it leaves that out.
        assertThat(bench("--against=no-such-commit", "--transports=nio")).isEqualTo(2);
        assertThat(err.toString()).contains("--against no-such-commit:").hasLineCount(1);
    }

    @Test
    void readsListsOfCores() {
        assertThat(Machine.expand("0-2,5")).containsExactly("0", "1", "2", "5");
    }
}
