package io.gyre.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ReportTest {
    private final Stepper sim = new Stepper();

    @AutoClose
    private final LogCapture log = new LogCapture();

    @Test
    void repeatsAreMergedAndCounted() {
        for (int port = 1; port <= 1003; port++) {
            sim.core.report("channel " + port + " failed", new IOException("from " + port));
            if (port == 1000) {
                sim.core.report("something else", new IOException());
                sim.advance(Duration.ofSeconds(10));
            }
        }
        sim.group.close();

        assertThat(log.messages())
                .containsExactly(
                        "gyre-0: channel 1 failed",
                        "gyre-0: something else",
                        "gyre-0: channel 1 failed (java.io.IOException), 999 more like it",
                        "gyre-0: channel 1001 failed",
                        "gyre-0: channel 1001 failed (java.io.IOException), 2 more like it");
    }

    @Test
    void aPeersTextCannotForgeALine() {
        var inner = new IOException("x\r\nSEVERE: forged");
        var outer = new IllegalStateException("plain", inner);
        inner.addSuppressed(outer);
        sim.core.report("bad\nline {0}", outer);
        var trace = new StringWriter();
        log.records.getFirst().getThrown().printStackTrace(new PrintWriter(trace));

        assertThat(log.messages()).containsExactly("gyre-0: bad\\u000aline {0}");
        assertThat(trace.toString())
                .contains("java.io.IOException: x\\u000d\\u000aSEVERE: forged", "aPeersTextCannotForgeALine")
                .doesNotContain("\nSEVERE");
    }

    @Test
    void aLoggerThatThrowsDoesNotKillTheLoop() {
        Handler broken = new Handler() {
            @Override
            public void publish(LogRecord record) {
                throw new NoClassDefFoundError();
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        Logger logger = Logger.getLogger("io.gyre");
        logger.addHandler(broken);
        try {
            sim.loop.execute(() -> {
                throw new IllegalStateException();
            });
            sim.settle();
        } finally {
            logger.removeHandler(broken);
        }

        assertThat(sim.loop.state()).isEqualTo(EventLoop.State.STARTED);
    }
}
