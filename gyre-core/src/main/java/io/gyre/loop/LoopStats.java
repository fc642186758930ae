package io.gyre.loop;

import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/**
 * What one loop is doing. The loop is not stopped for it, so two figures may be a turn apart. "Recent" means about the
 * last second, and totals count from the loop's start.
 *
 * @param busyShare the share of recent time spent working, from 0 to 1; spinning is not work
 * @param ioTime the total time spent on I/O, handlers included
 * @param taskTime the total time spent on timers, tasks and listeners
 * @param lag the longest that work has recently had to wait: behind a turn, in the task queue or past its deadline
 * @param tasksRun the total of tasks run, Gyre's own included
 * @param pendingTasks the tasks in the queue
 * @param pendingTimers the timers that are armed, channels' timeouts included
 * @param channels the open channels
 * @param bytesReceived the total of bytes read
 * @param bytesSent the total of bytes written
 * @param usedBytes the pooled memory in use
 * @param cachedBytes the pooled memory kept for reuse
 * @param selectorRebuilds how many times a broken selector was replaced
 * @param closes the total of channels closed, for each cause
 */
public record LoopStats(
        double busyShare,
        Duration ioTime,
        Duration taskTime,
        Duration lag,
        long tasksRun,
        int pendingTasks,
        int pendingTimers,
        int channels,
        long bytesReceived,
        long bytesSent,
        long usedBytes,
        long cachedBytes,
        long selectorRebuilds,
        Map<CloseCause, Long> closes) {

    /** Copies the map, with a zero for each cause that it lacks. */
    public LoopStats {
        Map<CloseCause, Long> all = new EnumMap<>(CloseCause.class);
        for (CloseCause cause : CloseCause.values()) {
            all.put(cause, closes.getOrDefault(cause, 0L));
        }
        closes = Collections.unmodifiableMap(all);
    }
}
