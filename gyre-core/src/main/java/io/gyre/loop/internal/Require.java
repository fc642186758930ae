package io.gyre.loop.internal;

import java.time.Duration;

/** Checks the numbers and durations that users give, so that every setting is refused in the same words. */
public final class Require {
    private Require() {}

    public static int positive(String name, int value) {
        return (int) positive(name, (long) value);
    }

    public static long positive(String name, long value) {
        if (value <= 0) {
            throw refusal(name, "be positive", value);
        }
        return value;
    }

    public static Duration positive(String name, Duration value) {
        if (!value.isPositive()) {
            throw refusal(name, "be positive", value);
        }
        return value;
    }

    public static Duration notNegative(String name, Duration value) {
        if (value.isNegative()) {
            throw refusal(name, "not be negative", value);
        }
        return value;
    }

    public static void between(String name, long value, long least, long most) {
        if (value < least || value > most) {
            throw refusal(name, "be from " + least + " to " + most, value);
        }
    }

    public static Duration atMost(String name, Duration value, Duration most) {
        if (notNegative(name, value).compareTo(most) > 0) {
            throw refusal(name, "be at most " + most, value);
        }
        return value;
    }

    private static IllegalArgumentException refusal(String name, String rule, Object value) {
        return new IllegalArgumentException(name + " must " + rule + ", not " + value);
    }
}
