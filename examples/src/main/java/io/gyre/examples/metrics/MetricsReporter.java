package io.gyre.examples.metrics;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.client.Pool;
import io.gyre.client.PoolSettings;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends batches of lines to a collector that never replies, such as Graphite. A batch has a connection to itself until
 * the system has taken it, so batches never mix, and a slow collector makes them wait in the pool's bounded queue.
 */
public final class MetricsReporter implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Pool<Channel<String>> pool;

    /** Returns at once, and connects when it is first used. */
    public MetricsReporter(EventLoopGroup group, String host, int port) {
        pool = Pool.of(
                group,
                PoolSettings.of(4),
                loop -> new Bootstrap()
                        .group(loop)
                        .pipeline(pipeline -> pipeline.add(Codecs.lines()).handle((_, _) -> {}))
                        .connect(host, port));
    }

    /** The future completes when the system has taken the whole batch. Any thread may call it. */
    public LoopFuture<@Nullable Void> report(List<String> lines) {
        return pool.borrow(PATIENCE).flatMap(lease -> {
            lines.forEach(lease.connection()::write);
            return lease.connection().flush().orTimeout(PATIENCE).addListener(sent -> {
                Throwable failure = sent.cause();
                if (failure == null) {
                    lease.close();
                } else {
                    lease.abort(failure);
                }
            });
        });
    }

    /** Waits for the batches that were reported, and closes the connections. */
    @Override
    public void close() {
        pool.close();
    }
}
