package io.gyre.micrometer;

import io.gyre.loop.CloseCause;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopStats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Meters named {@code gyre.loop.*} for each loop of a group, tagged with {@code group} and {@code loop}. Reading them
 * neither stops nor wakes a loop. Any thread may use this class. Groups in one registry need different names.
 *
 * <p>To use it, call {@code new GyreMetrics(group).bindTo(registry)}.
 */
public final class GyreMetrics implements MeterBinder {
    private final EventLoopGroup group;
    private final Tags tags;

    /** Makes a binder for a group's loops. */
    public GyreMetrics(EventLoopGroup group) {
        this(group, Tags.empty());
    }

    /** Makes a binder that gives every meter these tags as well. */
    public GyreMetrics(EventLoopGroup group, Iterable<Tag> tags) {
        this.group = Objects.requireNonNull(group, "group");
        this.tags = Tags.of(tags);
    }

    /** Registers the meters. They do not keep a group that has ended from being collected. */
    @Override
    public void bindTo(MeterRegistry registry) {
        int index = 0;
        for (EventLoop loop : group) {
            var meters = new LoopMeters(registry, loop, tags.and("group", group.name(), "loop", "" + index++));
            meters.bindWork();
            meters.bindChannels();
        }
    }

    private record LoopMeters(MeterRegistry registry, EventLoop loop, Tags tags) {
        void bindWork() {
            Gauge.builder("gyre.loop.up", loop, each -> each.isShuttingDown() ? 0 : 1)
                    .description("1 while the loop serves, and 0 once it is shutting down or has died")
                    .tags(tags)
                    .register(registry);
            TimeGauge.builder(
                            "gyre.loop.lag",
                            loop,
                            TimeUnit.SECONDS,
                            each -> seconds(each.stats().lag()))
                    .description("The longest that work has recently had to wait")
                    .tags(tags)
                    .register(registry);
            gauge("busy", null, "The share of recent time spent working, from 0 to 1", LoopStats::busyShare);
            String time = "Time spent working";
            with("phase", "io").counter("time", "seconds", time, stats -> seconds(stats.ioTime()));
            with("phase", "tasks").counter("time", "seconds", time, stats -> seconds(stats.taskTime()));
            counter("tasks.run", null, "Tasks run", LoopStats::tasksRun);
            gauge("tasks.pending", null, "Tasks in the queue", LoopStats::pendingTasks);
            gauge("timers.pending", null, "Timers that are armed", LoopStats::pendingTimers);
        }

        void bindChannels() {
            gauge("channels", null, "Open channels", LoopStats::channels);
            String moves = "Channels moved between loops";
            with("direction", "in").counter("moves", null, moves, LoopStats::movesIn);
            with("direction", "out").counter("moves", null, moves, LoopStats::movesOut);
            counter("received", BaseUnits.BYTES, "Bytes read", LoopStats::bytesReceived);
            counter("sent", BaseUnits.BYTES, "Bytes written", LoopStats::bytesSent);
            with("state", "used").gauge("memory", BaseUnits.BYTES, "Pooled memory", LoopStats::usedBytes);
            with("state", "cached").gauge("memory", BaseUnits.BYTES, "Pooled memory", LoopStats::cachedBytes);
            counter("selector.rebuilds", null, "Broken selectors replaced", LoopStats::selectorRebuilds);
            for (CloseCause cause : CloseCause.values()) {
                with("cause", cause.name().toLowerCase(Locale.ROOT))
                        .counter(
                                "closes",
                                null,
                                "Channels closed",
                                stats -> stats.closes().getOrDefault(cause, 0L));
            }
        }

        private LoopMeters with(String key, String value) {
            return new LoopMeters(registry, loop, tags.and(key, value));
        }

        private void gauge(String name, @Nullable String unit, String description, ToDoubleFunction<LoopStats> value) {
            Gauge.builder("gyre.loop." + name, loop, each -> value.applyAsDouble(each.stats()))
                    .baseUnit(unit)
                    .description(description)
                    .tags(tags)
                    .register(registry);
        }

        private void counter(
                String name, @Nullable String unit, String description, ToDoubleFunction<LoopStats> value) {
            FunctionCounter.builder("gyre.loop." + name, loop, each -> value.applyAsDouble(each.stats()))
                    .baseUnit(unit)
                    .description(description)
                    .tags(tags)
                    .register(registry);
        }

        private static double seconds(Duration duration) {
            return duration.toNanos() / 1e9;
        }
    }
}
