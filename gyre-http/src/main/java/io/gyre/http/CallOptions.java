package io.gyre.http;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What one call of an {@link HttpClient} does differently from the rest. Immutable, so any thread may use it. */
public final class CallOptions {
    /** The client's timeout, and interim responses are dropped. */
    public static final CallOptions DEFAULT = new CallOptions(null, null);

    /** Longer than any program runs, and short enough to add to a clock's nanoseconds. */
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(100 * 365);

    private final @Nullable Duration timeout;
    private final @Nullable Consumer<? super Response> interimListener;

    private CallOptions(@Nullable Duration timeout, @Nullable Consumer<? super Response> interimListener) {
        this.timeout = timeout;
        this.interimListener = interimListener;
    }

    /** {@return these options with a timeout in place of the {@linkplain HttpClient.Builder#timeout client's}} */
    public CallOptions withTimeout(Duration timeout) {
        return new CallOptions(checkTimeout(timeout), interimListener);
    }

    /**
     * {@return these options with a listener for interim responses, such as 100 and 103} It runs on the loop of the
     * call's future, ahead of that future's listeners.
     */
    public CallOptions withInterimListener(Consumer<? super Response> listener) {
        return new CallOptions(timeout, requireNonNull(listener, "listener"));
    }

    static Duration checkTimeout(Duration timeout) {
        if (!timeout.isPositive()) {
            throw new IllegalArgumentException("the timeout must be positive, not " + timeout);
        }
        return timeout.compareTo(LONGEST_TIMEOUT) < 0 ? timeout : LONGEST_TIMEOUT;
    }

    Duration timeoutOr(Duration otherwise) {
        return timeout != null ? timeout : otherwise;
    }

    @Nullable
    Consumer<? super Response> interimListener() {
        return interimListener;
    }
}
