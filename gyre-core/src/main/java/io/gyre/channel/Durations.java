package io.gyre.channel;

import io.gyre.loop.internal.LoopCore;
import java.time.Duration;

/** Converts the durations that users give. */
final class Durations {
    private Durations() {}

    static long nanos(Duration duration) {
        return LoopCore.delayNanos(duration);
    }
}
