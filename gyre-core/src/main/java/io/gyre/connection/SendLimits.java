package io.gyre.connection;

import io.gyre.loop.internal.LoopCore;
import java.time.Duration;

/** The limits on a socket's output and on its close. Users set them through {@code Limits}, which explains each. */
public record SendLimits(
        long maxQueuedBytes, long lowWaterMark, long highWaterMark, Duration closeTimeout, Duration closeLinger) {
    long closeTimeoutNanos() {
        return LoopCore.delayNanos(closeTimeout);
    }

    long closeLingerNanos() {
        return LoopCore.delayNanos(closeLinger);
    }
}
