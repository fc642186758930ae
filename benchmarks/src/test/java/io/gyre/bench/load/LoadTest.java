package io.gyre.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LoadTest {
    private static final int SIZE = 32;

    private final Script script = new Script(Format.LINES, SIZE, 1);
    private final Counting meter = new Counting();
    private final AtomicLong echoed = new AtomicLong();
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.ofLiteral("127.0.0.1"));

    LoadTest() throws IOException {}

    @AfterEach
    void stop() throws IOException {
        listener.close();
    }

    @Test
    void countsExactlyWhatTheServerEchoedWhileTheMeterRan() throws Exception {
        Clients.closedLoop(1, Dialer.plain(), script).run(serve((_, _) -> {}), Duration.ofMillis(20), meter);
        assertThat(meter.units).isPositive().isEqualTo(meter.echoedMeanwhile);
    }

    @Test
    void oneWrongByteFailsTheRun() {
        InetSocketAddress server = serve((number, message) -> {
            if (number == 3) {
                message[17] = '!';
            }
        });
        assertThatThrownBy(
                        () -> Clients.closedLoop(1, Dialer.plain(), script).run(server, Duration.ofMinutes(1), meter))
                .hasMessageStartingWith("wrong reply: byte 17 is 0x21");
    }

    @Test
    void anEarlyCloseFailsTheRun() {
        InetSocketAddress server = serve((_, _) -> {
            throw new IOException("hang up");
        });
        assertThatThrownBy(() -> new Churn(script).run(server, Duration.ZERO, meter))
                .isInstanceOf(EOFException.class);
    }

    @Test
    void aStaleOrOverlongReplyIsWrong() throws IOException {
        ByteBuffer first = ByteBuffer.allocate(SIZE + 1).put(script.part(0, 0, SIZE));
        script.verify(0, 0, first.flip());
        assertThatThrownBy(() -> script.verify(1, 0, first)).hasMessageStartingWith("wrong reply");
        assertThatThrownBy(() -> script.verify(0, 0, first.clear())).hasMessageContaining("more than it was sent");
    }

    @Test
    void onlyTheDateOfAnHttpResponseMayDiffer() throws IOException {
        String head = """
                HTTP/1.1 200 OK\r
                Date: Tue, 01 Dec 2026 10:00:00 GMT\r
                Content-Type: text/plain\r
                Content-Length: 16\r
                \r
                """;
        Script http = Web.httpScript(head, 1);
        String reply = head + US_ASCII.decode(http.part(0, 4, 20));
        http.verify(0, 0, US_ASCII.encode(reply.replace("Tue, 01", "Wed, 02")));
        String wrong = reply.replace("Tue, 01", "Wed, 02").replace("plain", "plaid");
        assertThatThrownBy(() -> http.verify(0, 0, US_ASCII.encode(wrong))).hasMessageStartingWith("wrong reply");
        assertThatThrownBy(() -> Web.httpScript(head.replace("Date", "Fate"), 1))
                .hasMessageContaining("date:");
    }

    @Test
    void aStallIsChargedToEveryRequestThatItDelays() throws Exception {
        // 80 requests, 1 ms apart, follow 11 that are not timed. The first of the 80 stalls the server for 200 ms.
        InetSocketAddress server = serve((number, _) -> Thread.sleep(number == 12 ? 200 : 0));
        new FixedRate(1, 1000, script).run(server, Duration.ofMillis(80), meter);
        assertThat(meter.latencies).hasSize(80).allMatch(nanos -> nanos > 100_000_000);
    }

    private interface Tamperer {
        void see(long number, byte[] message) throws IOException, InterruptedException;
    }

    /** Echoes the messages of one connection. */
    private InetSocketAddress serve(Tamperer tamperer) {
        Thread.ofPlatform().daemon().start(() -> {
            try (Socket socket = listener.accept()) {
                socket.setTcpNoDelay(true);
                byte[] message = new byte[SIZE];
                while (socket.getInputStream().readNBytes(message, 0, SIZE) == SIZE) {
                    tamperer.see(echoed.incrementAndGet(), message);
                    socket.getOutputStream().write(message);
                }
            } catch (IOException | InterruptedException _) {
                // The client ends with a reset.
            }
        });
        return (InetSocketAddress) listener.getLocalSocketAddress();
    }

    private final class Counting implements Meter {
        final List<Long> latencies = new ArrayList<>();
        long units;
        long echoedMeanwhile;

        @Override
        public void start() {
            echoedMeanwhile = echoed.get();
        }

        @Override
        public void stop(long done) {
            units = done;
            echoedMeanwhile = echoed.get() - echoedMeanwhile;
        }

        @Override
        public void latency(long nanos) {
            latencies.add(nanos);
        }
    }
}
