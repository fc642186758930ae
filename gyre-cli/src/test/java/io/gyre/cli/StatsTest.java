package io.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.loop.CloseCause;
import io.gyre.loop.internal.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StatsTest {
    private static Stats.Row row(int loop, double busy) {
        var closes = Map.of(CloseCause.RESET, 5L, CloseCause.LIMIT, 2L);
        var now = new Snapshot(
                busy,
                Duration.ZERO,
                Duration.ZERO,
                Duration.ofNanos(1_500_000),
                0,
                3,
                4,
                12,
                100,
                200,
                65_536,
                9,
                0,
                closes,
                0,
                0);
        return new Stats.Row(loop, now, 1000, 3 << 19);
    }

    @Test
    void theTableFitsEightyColumns() {
        assertThat(Stats.table(List.of(row(0, 0.25))))
                .containsExactly(
                        "loop busy      lag channels  tasks  timers      in/s     out/s    pooled  closed",
                        "   0  25%    1.5ms       12      3       4     1000B    1.5MiB   64.0KiB       7");
    }

    @Test
    void aLongTableKeepsTheBusiestLoops() {
        List<String> table = Stats.table(
                IntStream.range(0, 64).mapToObj(loop -> row(loop, loop / 64.0)).toList());
        assertThat(table).hasSize(22).endsWith("the busiest 20 of 64 loops");
        assertThat(table.get(1)).startsWith("  44 ");
    }

    @Test
    void plainLinesHaveExactTotals() {
        assertThat(Stats.lines(List.of(row(1, 0.25)), Instant.ofEpochMilli(1500)))
                .containsExactly("time=1970-01-01T00:00:01Z loop=1 busy=0.250 lag_us=1500 channels=12 tasks=3 timers=4"
                        + " in=100 out=200 pooled=65536 cached=9 closed=7");
    }
}
