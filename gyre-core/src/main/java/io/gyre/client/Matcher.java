package io.gyre.client;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The calls that one connection has sent and that have no reply yet. A call that timed out or was cancelled stays until
 * its reply comes, which is why that reply cannot answer another.
 */
sealed interface Matcher<Q, R> {
    /** Adds a call, and returns what to write for it, which is null if it only waits for a message. */
    @Nullable
    Q add(Call<Q, R> call);

    /** Removes and returns the call that a reply answers, or null if there is none. */
    @Nullable
    Call<Q, R> match(R reply);

    /** The calls, oldest first. */
    Collection<Call<Q, R>> calls();

    /** Whether a call that is never answered holds up all those after it. */
    boolean isOrdered();

    final class InOrder<Q, R> implements Matcher<Q, R> {
        private final ArrayDeque<Call<Q, R>> calls = new ArrayDeque<>();

        @Override
        public @Nullable Q add(Call<Q, R> call) {
            calls.add(call);
            return call.request();
        }

        @Override
        public @Nullable Call<Q, R> match(R reply) {
            return calls.poll();
        }

        @Override
        public Collection<Call<Q, R>> calls() {
            return calls;
        }

        @Override
        public boolean isOrdered() {
            return true;
        }
    }

    final class ById<Q, R> implements Matcher<Q, R> {
        private final long maxId;
        private final BiFunction<? super Q, Long, ? extends Q> withId;
        private final ToLongFunction<? super R> idOf;

        /** A call with no request has a negative key, which no request's id can be. */
        private final Map<Long, Call<Q, R>> calls = new LinkedHashMap<>();

        private final ArrayDeque<Long> keysWithoutRequest = new ArrayDeque<>(0);
        private long lastKeyWithoutRequest;
        private long lastId;

        ById(long maxId, BiFunction<? super Q, Long, ? extends Q> withId, ToLongFunction<? super R> idOf) {
            this.maxId = maxId;
            this.withId = withId;
            this.idOf = idOf;
        }

        @Override
        public @Nullable Q add(Call<Q, R> call) {
            Q request = call.request();
            if (request == null) {
                keysWithoutRequest.add(--lastKeyWithoutRequest);
                calls.put(lastKeyWithoutRequest, call);
                return null;
            }
            assert calls.size() < maxId : "maxInFlight leaves an id free";
            do {
                lastId = lastId == maxId ? 1 : lastId + 1;
            } while (calls.containsKey(lastId));
            Q numbered = requireNonNull(withId.apply(request, lastId), "a request with its id");
            calls.put(lastId, call);
            return numbered;
        }

        @Override
        public @Nullable Call<Q, R> match(R reply) {
            long id = idOf.applyAsLong(reply);
            Call<Q, R> call = id > 0 ? calls.remove(id) : null;
            return call != null || keysWithoutRequest.isEmpty() ? call : calls.remove(keysWithoutRequest.remove());
        }

        @Override
        public Collection<Call<Q, R>> calls() {
            return calls.values();
        }

        @Override
        public boolean isOrdered() {
            return false;
        }
    }
}
