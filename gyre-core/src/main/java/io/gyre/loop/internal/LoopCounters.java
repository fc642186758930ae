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
    private volatile long busySince = ASLEEP;

    int members;

    private long ioNanos;
    private long taskNanos;
    private long tasksRun;
    private final long[] closes = new long[CloseCause.values().length];
    private long bytesReceived;
    private long bytesSent;
    private int channels;
    private long movesIn;
    private long movesOut;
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

    // To measure how long a backlog makes tasks wait, the loop notes the number that the last queued task will have,
    // and
    // times how long it takes to run that many. The tasks themselves need no time stamp.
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

    public void channelMovedIn() {
        channels++;
        movesIn++;
    }

    public void channelMovedOut() {
        channels--;
        movesOut++;
    }

    void addIoTime(long nanos) {
        ioNanos += nanos;
    }

    void addTaskTime(long nanos) {
        taskNanos += nanos;
    }

    void addTasksRun(int count) {
        tasksRun += count;
    }

    long tasksRun() {
        return tasksRun;
    }

    long busySince() {
        return busySince;
    }

    @SuppressWarnings("EnumOrdinal") // An index that never leaves this class.
    private static int slot(CloseCause cause) {
        return cause.ordinal();
    }

    /**
     * This needs a full volatile store. The loop next reads whether the watchdog is parked, while the watchdog says
     * that it parks and then reads this, so at least one of them sees the other.
     */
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

    void recordLag(long nanos) {
        lag = Math.max(lag, nanos);
    }

    /** Called when a turn's time for tasks has run out with tasks still queued. */
    void recordBacklog(Inbox inbox, long now) {
        if (followedTask < 0) {
            followedTask = tasksRun + inbox.size();
            followedSince = now;
        }
    }

    void turnEnded(long began, long now, int timerCount, SegmentPool pool, Driver driver) {
        lastTurnEnd = now;
        recordLag(now - began);
        if (followedTask >= 0) {
            recordLag(now - followedSince);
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
        long busyFor = busyFor(now);
        if (busyFor == 0 && sleptLong(now)) {
            return 0;
        }
        long busy = busyFor + ioNanos + taskNanos - busyAtEarlierStart;
        return Math.clamp((double) busy / Math.max(now - earlierStart, WINDOW_NANOS), 0.0, 1.0);
    }

    /** From any thread: all the time that the loop has spent working. */
    public long busyNanos(long now) {
        return busyFor(now) + ioNanos + taskNanos;
    }

    /** How long the loop has been at work since it last looked at the clock. */
    private long busyFor(long now) {
        long since = busySince;
        return since == ASLEEP ? 0 : Math.max(0, now - since);
    }

    LoopStats snapshot(long now, int pendingTasks) {
        long busyFor = busyFor(now);
        long recentLag = sleptLong(now) ? 0 : Math.max(lag, earlierLag);
        Map<CloseCause, Long> byCause = new EnumMap<>(CloseCause.class);
        for (CloseCause cause : CloseCause.values()) {
            byCause.put(cause, closes[slot(cause)]);
        }
        return new Snapshot(
                busyShare(now),
                Duration.ofNanos(ioNanos),
                Duration.ofNanos(taskNanos),
                Duration.ofNanos(Math.max(busyFor, recentLag)),
                tasksRun,
                pendingTasks,
                timers,
                channels,
                bytesReceived,
                bytesSent,
                usedBytes,
                cachedBytes,
                rebuilds,
                Collections.unmodifiableMap(byCause),
                movesIn,
                movesOut);
    }
}
