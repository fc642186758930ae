package io.gyre.tls;

import io.gyre.channel.StageContext;
import io.gyre.loop.LoopFuture;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Adds up how long one side has taken over a handshake. Like a chess clock, it stands still in the other side's turn.
 *
 * <p>It counts in ticks, and a tick counts for no more than its length however late it comes. So when this JVM stands
 * still, the side is charged one tick at most.
 */
final class HandshakeClock {
    private static final int LEAST_TICKS = 8;
    private static final long LONGEST_TICK_NANOS = 1_000_000_000;

    private final StageContext<?, ?> context;
    private final Runnable onTick;
    private final long allowedNanos;
    private final long tickNanos;
    private long usedNanos;
    private long tickStart;

    /** Null while the clock stands still. */
    private @Nullable LoopFuture<?> nextTick;

    /** Before each tick, the channel has looked at its socket and delivered what was waiting there. */
    HandshakeClock(StageContext<?, ?> context, Duration allowed, Runnable onTick) {
        this.context = context;
        this.onTick = onTick;
        allowedNanos = TimeUnit.NANOSECONDS.convert(allowed);
        tickNanos = Math.clamp(allowedNanos / LEAST_TICKS, 1, LONGEST_TICK_NANOS);
    }

    void start() {
        if (nextTick == null) {
            tickStart = now();
            nextTick =
                    context.schedule(this::tick, Duration.ofNanos(Math.clamp(allowedNanos - usedNanos, 1, tickNanos)));
        }
    }

    /** Starts the clock for a peer that has just been sent something to answer, which gets a tick to do so at least. */
    void startAfterSending() {
        usedNanos = Math.min(usedNanos, allowedNanos - tickNanos);
        start();
    }

    void stop() {
        if (nextTick != null) {
            nextTick.cancel(false);
            nextTick = null;
            charge();
        }
    }

    boolean hasRunOut() {
        return usedNanos >= allowedNanos;
    }

    boolean hasUsed(Duration time) {
        return usedNanos >= time.toNanos();
    }

    private void tick() {
        nextTick = null;
        charge();
        start();
        onTick.run();
    }

    private void charge() {
        usedNanos += Math.min(now() - tickStart, tickNanos);
    }

    private long now() {
        return context.channel().loop().nanoTime();
    }
}
