package io.gyre.channel;

import io.gyre.loop.internal.LoopCore;
import java.time.Duration;

/** Checks and converts the durations that users give. */
final class Durations {
    private Durations() {}

    static long nanos(Duration duration) {
        return LoopCore.delayNanos(duration);
    }

    static Duration requirePositive(String name, Duration duration) {
        if (!duration.isPositive()) {
            throw new IllegalArgumentException(name + " must be positive, not " + duration);
        }
        return duration;
    }

    static Duration requireNotNegative(String name, Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException(name + " must not be negative, but is " + duration);
        }
        return duration;
    }
}
