package io.gyre.micrometer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopStats;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class GyreMetricsTest {
    @AutoClose
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    /** The samples that Prometheus would scrape, by name and labels. */
    private Map<String, Double> scrape() {
        return registry.scrape()
                .lines()
                .filter(line -> !line.startsWith("#"))
                .map(line -> line.replace("\"", "").split(" ", -1))
                .collect(Collectors.toMap(sample -> sample[0], sample -> Double.valueOf(sample[1])));
    }

    private static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.currentThread().isInterrupted()).isFalse();
            LockSupport.parkNanos(1_000_000);
        }
    }

    @Test
    void aScrapeShowsAServersTraffic() throws Exception {
        var group = EventLoopGroup.builder().name("web").threads(1).build();
        new GyreMetrics(group).bindTo(registry);
        try (group;
                var client = new Socket()) {
            Server server = new ServerBootstrap()
                    .group(group)
                    .childPipeline(pipeline ->
                            pipeline.add(Codecs.lines()).handle((channel, line) -> channel.write(line + "!")))
                    .bind("127.0.0.1", 0)
                    .sync();
            client.connect(server.localAddress());
            client.getOutputStream().write("hello\n".getBytes(UTF_8));
            assertThat(client.getInputStream().readNBytes(7)).asString(UTF_8).isEqualTo("hello!\n");
            group.submit(() -> {}).sync();

            assertThat(scrape()).containsEntry("gyre_loop_channels{group=web,loop=0}", 1.0);
            client.shutdownOutput();
            await(() -> group.next().stats().channels() == 0);
        }

        LoopStats last = group.next().stats();
        assertThat(scrape())
                .containsEntry("gyre_loop_received_bytes_total{group=web,loop=0}", 6.0)
                .containsEntry("gyre_loop_sent_bytes_total{group=web,loop=0}", 7.0)
                .containsEntry("gyre_loop_channels{group=web,loop=0}", 0.0)
                .containsEntry("gyre_loop_closes_total{cause=normal,group=web,loop=0}", 1.0)
                .containsEntry("gyre_loop_closes_total{cause=reset,group=web,loop=0}", 0.0)
                .containsEntry("gyre_loop_memory_bytes{group=web,loop=0,state=used}", 0.0)
                .containsEntry("gyre_loop_memory_bytes{group=web,loop=0,state=cached}", 0.0)
                .containsEntry("gyre_loop_selector_rebuilds_total{group=web,loop=0}", 0.0)
                .containsEntry("gyre_loop_tasks_run_total{group=web,loop=0}", (double) last.tasksRun())
                .containsEntry(
                        "gyre_loop_time_seconds_total{group=web,loop=0,phase=io}",
                        last.ioTime().toNanos() / 1e9)
                .containsEntry(
                        "gyre_loop_time_seconds_total{group=web,loop=0,phase=tasks}",
                        last.taskTime().toNanos() / 1e9);
    }

    @Test
    void aScrapeDoesNotWaitForABlockedLoopAndTellsLoopsApart() throws Exception {
        var release = new Semaphore(0);
        try (var group = EventLoopGroup.builder()
                .name("web")
                .threads(2)
                .watchdog(Duration.ZERO)
                .build()) {
            new GyreMetrics(group, Tags.of("zone", "a")).bindTo(registry);
            EventLoop blocked = group.next();
            group.next().close();
            blocked.schedule(() -> {}, Duration.ofHours(1));
            await(() -> blocked.stats().pendingTimers() == 1);
            blocked.execute(release::acquireUninterruptibly);
            try {
                await(release::hasQueuedThreads);
                blocked.execute(() -> {});
                blocked.execute(() -> {});
                await(() -> blocked.stats().lag().toMillis() >= 10);
                Map<String, Double> samples = scrape();

                assertThat(samples)
                        .containsEntry("gyre_loop_up{group=web,loop=0,zone=a}", 1.0)
                        .containsEntry("gyre_loop_up{group=web,loop=1,zone=a}", 0.0)
                        .containsEntry("gyre_loop_tasks_pending{group=web,loop=0,zone=a}", 2.0)
                        .containsEntry("gyre_loop_tasks_pending{group=web,loop=1,zone=a}", 0.0)
                        .containsEntry("gyre_loop_timers_pending{group=web,loop=0,zone=a}", 1.0);
                assertThat(samples.get("gyre_loop_lag_seconds{group=web,loop=0,zone=a}"))
                        .isBetween(0.01, 120.0);
                assertThat(samples.get("gyre_loop_busy{group=web,loop=0,zone=a}"))
                        .isPositive();
            } finally {
                release.release();
            }
        }
    }
}
