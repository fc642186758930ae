package io.gyre.loop.internal;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.loop.CloseCause;
import io.gyre.loop.LoopStats;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;

/**
 * A loop's figures. Only the loop writes them, with plain stores, and each store to {@code busySince} publishes those
 * before it. A reader reads that first, so it sees values that are at most one phase of a turn old.
 */
public final class LoopCounters {
    static final long ASLEEP = Long.MIN_VALUE;

    /** "Recent" is the current window and the one before it. */
    static final long WINDOW_NANOS = 500_000_000;

    private static final AtomicLongFieldUpdater<LoopCounters> BUSY_SINCE =
            AtomicLongFieldUpdater.newUpdater(LoopCounters.class, "busySince");

    /** When the loop last looked at the clock, or {@link #ASLEEP}. */
    volatile long busySince = ASLEEP;

    long ioNanos;
    long taskNanos;
    long tasksRun;
    int members;

    private final long[] closes = new long[CloseCause.values().length];
    private long bytesReceived;
    private long bytesSent;
    private int channels;
    private int timers;
    private long usedBytes;
    private long cachedBytes;
    private long rebuilds;

    private long lastTurnEnd;
    private long windowStart;
    private long busyAtWindowStart;
    private long lag;
    private long earlierStart;
    private long busyAtEarlierStart;
    private long earlierLag;

    // One queued task is followed through a backlog by its number, which times its wait without touching the queue.
    private long followedTask = -1;
    private long followedSince;

    LoopCounters(long now) {
        lastTurnEnd = now;
        windowStart = now;
        earlierStart = now;
    }

    public void received(long bytes) {
        bytesReceived += bytes;
    }

    public void sent(long bytes) {
        bytesSent += bytes;
    }

    public void channelOpened() {
        channels++;
    }

    public void channelClosed(CloseCause cause) {
        channels--;
        closes[slot(cause)]++;
    }

    @SuppressWarnings("EnumOrdinal") // An index that never leaves this class.
    private static int slot(CloseCause cause) {
        return cause.ordinal();
    }

    /** A full volatile store, because the loop then reads whether the watchdog is parked, and it does the reverse. */
    void wokeAt(long now) {
        busySince = now;
        if (now - windowStart >= WINDOW_NANOS) {
            startWindow(now);
        }
    }

    private void startWindow(long now) {
        boolean stale = sleptLong(now);
        long busy = ioNanos + taskNanos;
        earlierStart = stale ? now - WINDOW_NANOS : windowStart;
        busyAtEarlierStart = stale ? busy : busyAtWindowStart;
        earlierLag = stale ? 0 : lag;
        windowStart = now;
        busyAtWindowStart = busy;
        lag = 0;
    }

    /** Whether the last turn is too old to be recent. */
    private boolean sleptLong(long now) {
        return now - lastTurnEnd >= 2 * WINDOW_NANOS;
    }

    void progressedAt(long now) {
        BUSY_SINCE.lazySet(this, now);
    }

    void sleeping() {
        BUSY_SINCE.lazySet(this, ASLEEP);
    }

    void lagged(long nanos) {
        lag = Math.max(lag, nanos);
    }

    /** The tasks' time ran out before their queue did. */
    void leftBehind(Inbox inbox, long now) {
        if (followedTask < 0) {
            followedTask = tasksRun + inbox.size();
            followedSince = now;
        }
    }

    void turnEnded(long began, long now, int timerCount, SegmentPool pool, Driver driver) {
        lastTurnEnd = now;
        lagged(now - began);
        if (followedTask >= 0) {
            lagged(now - followedSince);
            if (tasksRun >= followedTask) {
                followedTask = -1;
            }
        }
        publish(timerCount, pool, driver);
    }

    void publish(int timerCount, SegmentPool pool, Driver driver) {
        timers = timerCount;
        usedBytes = pool.usedBytes();
        cachedBytes = pool.cachedBytes();
        rebuilds = driver.rebuilds();
    }

    /** From any thread: the share of recent time that the loop spent working, from 0 to 1. */
    public double busyShare(long now) {
        long stretch = stretch(now);
        if (stretch == 0 && sleptLong(now)) {
            return 0;
        }
        long busy = stretch + ioNanos + taskNanos - busyAtEarlierStart;
        return Math.clamp((double) busy / Math.max(now - earlierStart, WINDOW_NANOS), 0.0, 1.0);
    }

    /** How long the loop has been at work since it last looked at the clock. */
    private long stretch(long now) {
        long since = busySince;
        return since == ASLEEP ? 0 : Math.max(0, now - since);
    }

    LoopStats snapshot(long now, int pendingTasks) {
        long stretch = stretch(now);
        long recentLag = sleptLong(now) ? 0 : Math.max(lag, earlierLag);
        Map<CloseCause, Long> byCause = new EnumMap<>(CloseCause.class);
        for (CloseCause cause : CloseCause.values()) {
            byCause.put(cause, closes[slot(cause)]);
        }
        return new Snapshot(
                busyShare(now),
                Duration.ofNanos(ioNanos),
                Duration.ofNanos(taskNanos),
                Duration.ofNanos(Math.max(stretch, recentLag)),
                tasksRun,
                pendingTasks,
                timers,
                channels,
                bytesReceived,
                bytesSent,
                usedBytes,
                cachedBytes,
                rebuilds,
                Collections.unmodifiableMap(byCause));
    }
}
