package io.gyre.loop;

import io.gyre.loop.internal.Snapshot;
import java.time.Duration;
import java.util.Map;

/**
 * What one loop is doing. The loop is not stopped for it, so two figures may be a turn apart. "Recent" means about the
 * last second, and totals count from the loop's start. It is immutable, and any thread may use it.
 */
public sealed interface LoopStats permits Snapshot {
    /** {@return the share of recent time spent working, from 0 to 1; spinning is not work} */
    double busyShare();

    /** {@return the total time spent on I/O, handlers included} */
    Duration ioTime();

    /** {@return the total time spent on timers, tasks and listeners} */
    Duration taskTime();

    /**
     * {@return the longest that work has recently had to wait: behind a turn, in the task queue or past its deadline}
     */
    Duration lag();

    /** {@return the total of tasks run, Gyre's own included} */
    long tasksRun();

    /** {@return the tasks in the queue} */
    int pendingTasks();

    /** {@return the timers that are armed, channels' timeouts included} */
    int pendingTimers();

    /** {@return the open channels} */
    int channels();

    /** {@return the total of bytes read} */
    long bytesReceived();

    /** {@return the total of bytes written} */
    long bytesSent();

    /** {@return the pooled memory in use} */
    long usedBytes();

    /** {@return the pooled memory kept for reuse} */
    long cachedBytes();

    /** {@return how many times a broken selector was replaced} */
    long selectorRebuilds();

    /** {@return the total of channels closed, for each cause} */
    Map<CloseCause, Long> closes();

    /** {@return the total of channels that have moved here from another loop} */
    long movesIn();

    /** {@return the total of channels that have moved from here to another loop} */
    long movesOut();
}
