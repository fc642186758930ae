package io.gyre.loop.internal;

import io.gyre.loop.CloseCause;
import io.gyre.loop.LoopStats;
import java.time.Duration;
import java.util.Map;

/** The statistics at one moment. Users see only the interface, since an exported record could never gain a figure. */
public record Snapshot(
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
        Map<CloseCause, Long> closes,
        long movesIn,
        long movesOut)
        implements LoopStats {}
