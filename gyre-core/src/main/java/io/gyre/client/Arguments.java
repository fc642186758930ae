package io.gyre.client;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Checks the numbers and durations that users give. */
final class Arguments {
    /** Some 73 years, which leaves room to add and subtract deadlines. */
    private static final long LONGEST_NANOS = Long.MAX_VALUE / 4;

    private Arguments() {}

    static void between(String name, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(name + " must be from " + least + " to " + most + ", not " + value);
        }
    }

    static Duration positive(String name, Duration value) {
        if (!value.isPositive()) {
            throw new IllegalArgumentException(name + " must be positive, not " + value);
        }
        return value;
    }

    static long nanos(Duration duration) {
        return Math.clamp(TimeUnit.NANOSECONDS.convert(duration), 0, LONGEST_NANOS);
    }
}
