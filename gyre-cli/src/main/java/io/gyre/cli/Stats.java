package io.gyre.cli;

import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.LoopStats;
import java.io.Console;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Shows a group's loops every second: a table that redraws itself in a terminal, and lines to parse anywhere else. */
final class Stats {
    private static final String COLUMNS = "%4s %4s %8s %8s %6s %7s %9s %9s %9s %7s";
    private static final String[] UNITS = {"KiB", "MiB", "GiB", "TiB"};

    /** More than these would scroll out of a small terminal, where the cursor cannot go back up to them. */
    private static final int MOST_ROWS = 20;

    /** One loop now, and what it has moved since the last time. */
    record Row(int loop, LoopStats now, long receivedPerSecond, long sentPerSecond) {
        long closed() {
            return now.closes().values().stream().mapToLong(Long::longValue).sum();
        }
    }

    private final EventLoopGroup group;
    private List<LoopStats> last;
    private long lastNanos = System.nanoTime();

    Stats(EventLoopGroup group) {
        this.group = group;
        last = snapshot();
    }

    @SuppressWarnings("SystemConsoleNull") // From Java 25 on, it is null again when there is no terminal.
    void showUntil(LoopFuture<?> end) throws InterruptedException {
        Console console = System.console();
        boolean terminal = console != null && console.isTerminal() && !"dumb".equals(System.getenv("TERM"));
        CountDownLatch ended = new CountDownLatch(1);
        end.addListener(_ -> ended.countDown());
        int drawn = 0;
        while (!ended.await(1, TimeUnit.SECONDS)) {
            List<String> lines = terminal ? table(sample()) : lines(sample(), Instant.now());
            // Up to the old table's first line, and clear from there down.
            String erase = terminal && drawn > 0 ? "\033[" + drawn + "F\033[J" : "";
            System.out.println(erase + String.join(System.lineSeparator(), lines));
            drawn = lines.size();
        }
    }

    private List<LoopStats> snapshot() {
        List<LoopStats> all = new ArrayList<>();
        for (EventLoop loop : group) {
            all.add(loop.stats());
        }
        return all;
    }

    private List<Row> sample() {
        List<LoopStats> now = snapshot();
        long nanos = System.nanoTime();
        double seconds = (nanos - lastNanos) / 1e9;
        List<Row> rows = new ArrayList<>();
        for (int i = 0; i < now.size(); i++) {
            long received = now.get(i).bytesReceived() - last.get(i).bytesReceived();
            long sent = now.get(i).bytesSent() - last.get(i).bytesSent();
            rows.add(new Row(i, now.get(i), Math.round(received / seconds), Math.round(sent / seconds)));
        }
        last = now;
        lastNanos = nanos;
        return rows;
    }

    static List<String> table(List<Row> rows) {
        List<Row> shown = rows.stream()
                .sorted(Comparator.comparingDouble((Row row) -> -row.now.busyShare()))
                .limit(MOST_ROWS)
                .sorted(Comparator.comparingInt(Row::loop))
                .toList();
        List<String> lines = new ArrayList<>();
        lines.add(format(
                COLUMNS, "loop", "busy", "lag", "channels", "tasks", "timers", "in/s", "out/s", "pooled", "closed"));
        for (Row row : shown) {
            LoopStats now = row.now;
            lines.add(format(
                    COLUMNS,
                    row.loop,
                    Math.round(now.busyShare() * 100) + "%",
                    format("%.1fms", now.lag().toNanos() / 1e6),
                    now.channels(),
                    now.pendingTasks(),
                    now.pendingTimers(),
                    size(row.receivedPerSecond),
                    size(row.sentPerSecond),
                    size(now.usedBytes()),
                    row.closed()));
        }
        if (shown.size() < rows.size()) {
            lines.add("the busiest " + shown.size() + " of " + rows.size() + " loops");
        }
        return lines;
    }

    static List<String> lines(List<Row> rows, Instant time) {
        return rows.stream()
                .map(row -> line(row, time.truncatedTo(ChronoUnit.SECONDS)))
                .toList();
    }

    private static String line(Row row, Instant time) {
        LoopStats now = row.now;
        return format(
                "time=%s loop=%d busy=%.3f lag_us=%d channels=%d tasks=%d timers=%d in=%d out=%d pooled=%d cached=%d closed=%d",
                time,
                row.loop,
                now.busyShare(),
                now.lag().toNanos() / 1000,
                now.channels(),
                now.pendingTasks(),
                now.pendingTimers(),
                now.bytesReceived(),
                now.bytesSent(),
                now.usedBytes(),
                now.cachedBytes(),
                row.closed());
    }

    private static String size(long bytes) {
        double value = bytes;
        int unit = -1;
        for (; value >= 1024 && unit < UNITS.length - 1; unit++) {
            value /= 1024;
        }
        return unit < 0 ? bytes + "B" : format("%.1f%s", value, UNITS[unit]);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
