package io.gyre.client;

import java.time.Duration;
import java.util.function.Consumer;

/**
 * How many connections a {@link Pool} or a {@link Client} keeps, for how long, and how it replaces them. It is
 * immutable, and any thread may use it.
 */
public final class PoolSettings {
    /** Filled in before it is given to a constructor, whose final field then publishes it safely. */
    private static final class Values {
        private int maxConnections;
        private int minConnections;
        private int maxWaiters = 10_000;
        private Duration connectTimeout = Duration.ofSeconds(10);
        private Duration idleTimeout = Duration.ofMinutes(1);
        private Duration maxAge = Duration.ofNanos(Long.MAX_VALUE);
        private Duration initialBackoff = Duration.ofMillis(50);
        private Duration maxBackoff = Duration.ofSeconds(5);
        private boolean failFast;
    }

    private final Values values;

    private PoolSettings(Values values) {
        this.values = values;
    }

    /** {@return the settings for at most this many connections, with every other at its default} */
    public static PoolSettings of(int maxConnections) {
        Arguments.between("maxConnections", maxConnections, 1, Integer.MAX_VALUE);
        var values = new Values();
        values.maxConnections = maxConnections;
        return new PoolSettings(values);
    }

    /** {@return the most connections that may exist at once, counting those that are opening or closing} */
    public int maxConnections() {
        return values.maxConnections;
    }

    /** {@return how many connections are opened unasked, kept though idle, and replaced when lost; 0 by default} */
    public int minConnections() {
        return values.minConnections;
    }

    /** {@return how many borrowers and calls may wait for a connection; 10,000 by default} */
    public int maxWaiters() {
        return values.maxWaiters;
    }

    /**
     * {@return how long one attempt to open a connection may take, with its handshake and greeting; 10 s by default}
     */
    public Duration connectTimeout() {
        return values.connectTimeout;
    }

    /** {@return how long a connection may go unused before it is closed; one minute by default} */
    public Duration idleTimeout() {
        return values.idleTimeout;
    }

    /**
     * {@return the age from which a connection gets no new work, and is closed when its work is done; by default,
     * never}
     * Each connection loses up to a tenth of it at random, so that those that opened together do not close together.
     */
    public Duration maxAge() {
        return values.maxAge;
    }

    /** {@return the longest delay after a first failure to connect; 50 ms by default} It doubles with each failure. */
    public Duration initialBackoff() {
        return values.initialBackoff;
    }

    /** {@return where the delay stops doubling; 5 s by default} Each delay is shortened by up to half, at random. */
    public Duration maxBackoff() {
        return values.maxBackoff;
    }

    /**
     * {@return whether those that wait fail when an attempt to connect does, unless another connection is open or
     * opening}
     * By default they wait through further attempts, until their deadlines.
     */
    public boolean failFast() {
        return values.failFast;
    }

    /** {@return these settings with another {@link #minConnections()}} */
    public PoolSettings withMinConnections(int connections) {
        Arguments.between("minConnections", connections, 0, values.maxConnections);
        return with(changed -> changed.minConnections = connections);
    }

    /** {@return these settings with another {@link #maxWaiters()}} It is at least 1, as the first user has to wait. */
    public PoolSettings withMaxWaiters(int waiters) {
        Arguments.between("maxWaiters", waiters, 1, Integer.MAX_VALUE);
        return with(changed -> changed.maxWaiters = waiters);
    }

    /** {@return these settings with another {@link #connectTimeout()}} */
    public PoolSettings withConnectTimeout(Duration timeout) {
        return with(changed -> changed.connectTimeout = Arguments.positive("connectTimeout", timeout));
    }

    /** {@return these settings with another {@link #idleTimeout()}} */
    public PoolSettings withIdleTimeout(Duration timeout) {
        return with(changed -> changed.idleTimeout = Arguments.positive("idleTimeout", timeout));
    }

    /** {@return these settings with another {@link #maxAge()}} */
    public PoolSettings withMaxAge(Duration age) {
        return with(changed -> changed.maxAge = Arguments.positive("maxAge", age));
    }

    /** {@return these settings with another {@link #initialBackoff()} and {@link #maxBackoff()}} */
    public PoolSettings withBackoff(Duration initial, Duration max) {
        if (Arguments.positive("initialBackoff", initial).compareTo(max) > 0) {
            throw new IllegalArgumentException("maxBackoff must be at least " + initial + ", not " + max);
        }
        return with(changed -> {
            changed.initialBackoff = initial;
            changed.maxBackoff = max;
        });
    }

    /** {@return these settings with another {@link #failFast()}} */
    public PoolSettings withFailFast(boolean on) {
        return with(changed -> changed.failFast = on);
    }

    private PoolSettings with(Consumer<Values> change) {
        var copy = new Values();
        copy.maxConnections = values.maxConnections;
        copy.minConnections = values.minConnections;
        copy.maxWaiters = values.maxWaiters;
        copy.connectTimeout = values.connectTimeout;
        copy.idleTimeout = values.idleTimeout;
        copy.maxAge = values.maxAge;
        copy.initialBackoff = values.initialBackoff;
        copy.maxBackoff = values.maxBackoff;
        copy.failFast = values.failFast;
        change.accept(copy);
        return new PoolSettings(copy);
    }
}
