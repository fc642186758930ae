package io.gyre.channel;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Checks and converts the durations that users give. */
final class Durations {
    // About 73 years, which can be added to a clock reading and compared by subtraction.
    private static final long LONGEST_NANOS = Long.MAX_VALUE / 4;

    private Durations() {}

    static long nanos(Duration duration) {
        return Math.clamp(TimeUnit.NANOSECONDS.convert(duration), 0, LONGEST_NANOS);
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
