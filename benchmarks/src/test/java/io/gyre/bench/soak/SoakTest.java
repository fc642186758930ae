package io.gyre.bench.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SoakTest {
    private final Tally tally = new Tally();
    private final Map<Gauge, Long> peak = allAt(1000);
    private final Map<Gauge, Long> after = allAt(10);
    private final Verdict verdict = new Verdict(1000, tally, allAt(10), peak, after);

    SoakTest() {
        IntStream.range(0, Role.CAST).mapToObj(Role::of).forEach(tally::visited);
    }

    @ParameterizedTest
    @EnumSource
    void aGaugeThatStaysUpFails(Gauge gauge) {
        after.put(gauge, 10 + gauge.allowance);
        assertThat(verdict.complaints()).isEmpty();

        after.put(gauge, 11 + gauge.allowance);
        assertThat(verdict.complaints()).singleElement().asString().startsWith(gauge.label() + " did not come back");
    }

    @Test
    void aLoadThatWasNotAppliedFails() {
        tally.visits.remove(Role.RESET);
        peak.put(Gauge.CHANNELS, 900L);

        assertThat(verdict.complaints())
                .containsExactly("no clients reset in mid-frame", "only 900 of 1000 connections were open at once");
    }

    @Test
    void anOverloadFailsJustPastEachBound() {
        long bytes = OverloadVerdict.MOST_BYTES;
        long tasks = OverloadVerdict.MOST_TASKS;
        Duration wait = OverloadVerdict.LONGEST_WAIT;
        Overload lines = Overload.PARTIAL_LINES;

        assertThat(new OverloadVerdict(lines, bytes, tasks, wait).complaints()).isEmpty();
        assertThat(new OverloadVerdict(lines, bytes + 1, tasks + 1, wait.plusMillis(1)).complaints())
                .containsExactly(
                        "partial lines: buffer memory reached 41943041 bytes, and 41943040 are allowed",
                        "partial lines: 20001 tasks piled up, and 20000 are allowed",
                        "partial lines: the good client waited 2001 ms");
        assertThat(new OverloadVerdict(lines, 0, tasks, wait).complaints())
                .containsExactly("partial lines: buffer memory reached only 0 bytes, so the limit was not tested");
        assertThat(new OverloadVerdict(Overload.PUBLISHERS, 20_000_000, tasks, wait).complaints())
                .containsExactly("fast publishers: buffer memory reached 20000000 bytes, though the crowd should have"
                        + " been paced");
    }

    @Test
    void aClientNoticesEveryWrongReply() throws Exception {
        meet(UnaryOperator.identity());
        assertThat(verdict.complaints()).isEmpty();

        meet(frame -> frame + "!");
        meet(frame -> frame.substring(1));
        meet(frame -> "!" + frame.substring(1));
        assertThat(verdict.complaints())
                .containsExactly(
                        "CHURN clients: java.io.IOException: the reply differs from what was sent (1 of them)",
                        "CHURN clients: java.io.IOException: the reply was cut short (1 of them)",
                        "CHURN clients: java.io.IOException: the server sent bytes that nobody asked for (1 of them)");
    }

    @ParameterizedTest
    @CsvSource({
        "--seconds=16, --seconds must be at least 17",
        "--moves=-1, --moves must be at least 0",
        "--connections=99, --connections must be at least 100",
        "--connections=100 --transport=pigeon, pigeon"
    })
    void aWrongCommandLineIsNamed(String args, String complaint) {
        var err = new StringWriter();

        assertThat(Soak.run(new PrintWriter(new StringWriter()), new PrintWriter(err), args.split(" ")))
                .isEqualTo(2);
        assertThat(err.toString()).contains(complaint).hasLineCount(1);
    }

    /** Serves one visit, whose reply has a character for each byte. */
    private void meet(UnaryOperator<String> reply) throws Exception {
        try (var listener = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            var address = (InetSocketAddress) listener.getLocalSocketAddress();
            var target = new Target(List.of(address), address, SSLContext.getDefault());
            Thread client = Thread.startVirtualThread(
                    new Client(Role.CHURN, target, new SplittableRandom(1), tally, Duration.ZERO));
            try (Socket socket = listener.accept()) {
                String frame = new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
                socket.getOutputStream().write(reply.apply(frame).getBytes(ISO_8859_1));
            }
            client.join();
        }
    }

    private static Map<Gauge, Long> allAt(long value) {
        Map<Gauge, Long> reading = new EnumMap<>(Gauge.class);
        for (Gauge gauge : Gauge.values()) {
            reading.put(gauge, value);
        }
        return reading;
    }
}
