package io.gyre.loop;

import static io.gyre.loop.Conditions.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.loop.internal.LoopCore;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.LogRecord;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WatchdogTest {
    @AutoClose
    private final LogCapture log = new LogCapture();

    @AutoClose
    private final EventLoopGroup group = new FakeNetwork()
            .builder()
            .threads(2)
            .name("watched")
            .watchdog(ofMillis(20))
            .build();

    // On a loaded machine, other things can hold a loop for that long too.
    private List<LogRecord> reportsOf(String subject) {
        return log.records.stream()
                .filter(record -> record.getMessage().endsWith(subject))
                .toList();
    }

    private LoopFuture<?> block(String subject, String untilReported) {
        EventLoop loop = group.next();
        return loop.submit(() -> {
            LoopCore.of(loop).working(subject);
            await(() -> !reportsOf(untilReported).isEmpty());
        });
    }

    private static Thread watchdog() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().equals("watched-watchdog"))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void reportsABlockedLoopOnceWithItsChannelTimeAndStack() throws Exception {
        // The first loop stays blocked through a whole further threshold, which the second one's report marks.
        LoopFuture<?> first = block("channel A", "channel B");
        await(() -> !reportsOf("channel A").isEmpty());
        block("channel B", "channel B").sync();
        first.sync();

        assertThat(reportsOf("channel A")).singleElement().satisfies(record -> {
            assertThat(record.getMessage()).matches("watched-0 has been blocked for \\d{2,} ms by channel A");
            assertThat(record.getThrown().getStackTrace())
                    .anyMatch(frame -> frame.getClassName().equals(WatchdogTest.class.getName()));
        });
    }

    @Test
    void parksForGoodWhileTheLoopsSleepAndWakesWithThem() throws Exception {
        group.submit(() -> {}).sync();
        Thread watchdog = watchdog();
        await(() -> watchdog.getState() == Thread.State.WAITING);

        assertThat(watchdog.isDaemon()).isTrue();
        block("channel C", "channel C").sync();
    }

    @Test
    void recordsAFlightRecorderEvent(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("loops.jfr");
        try (var recording = new Recording()) {
            recording.start();
            block("channel D", "channel D").sync();
            recording.dump(file);
        }

        assertThat(RecordingFile.readAllEvents(file))
                .filteredOn(event -> event.getEventType().getName().equals("io.gyre.BlockedLoop")
                        && event.getString("subject").equals("channel D"))
                .singleElement()
                .satisfies(event -> {
                    assertThat(event.getString("loop")).isEqualTo("watched-0");
                    assertThat(event.getDuration("blockedFor")).isGreaterThanOrEqualTo(ofMillis(20));
                    assertThat(event.getString("stack")).contains("WatchdogTest");
                });
    }
}
