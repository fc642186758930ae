package io.gyre.connection;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Puts a socket's output from all threads in one order, without a lock.
 *
 * <p>One word holds both the requests not yet taken and the allowed writer, or that the output has ended. So a write is
 * either ahead of a close or refused, and the loop needs one load to know that it may write directly.
 */
public final class Mailbox {
    private static final Object NOBODY_YET = new Object();
    private static final Object ENDED = new Object();
    private static final AtomicReferenceFieldUpdater<Mailbox, Object> STATE =
            AtomicReferenceFieldUpdater.newUpdater(Mailbox.class, Object.class, "state");

    /** What became of a request. Whoever posts the first must see that the mailbox is emptied. */
    public enum Posted {
        REFUSED,
        FIRST,
        BEHIND_OTHERS
    }

    /** A request on its way to the loop. */
    public static final class Request {
        private final @Nullable Object content;
        private final @Nullable Object writer;
        private final long estimate;

        /** The request before this one while in the mailbox, and the one after it once taken. */
        private @Nullable Request link;

        /** Who may write behind this request. */
        private Object allowedWriter = ENDED;

        /**
         * Creates a request.
         *
         * @param writer who wrote it, or null for a request that is never refused
         * @param estimate the bytes that it counts for while it is in transit
         */
        public Request(@Nullable Object content, @Nullable Object writer, long estimate) {
            this.content = content;
            this.writer = writer;
            this.estimate = estimate;
        }

        /** Null for the mailbox's own requests, which the reader skips. */
        public @Nullable Object content() {
            return content;
        }

        public @Nullable Object writer() {
            return writer;
        }

        public long estimate() {
            return estimate;
        }

        /** The next of the requests that were taken together with this one. */
        public @Nullable Request next() {
            return link;
        }
    }

    /** The newest request, or the allowed writer if there is none. */
    private volatile Object state = NOBODY_YET;

    /** Whether this writer may write, and nothing is ahead of it. */
    public boolean isClearFor(Object writer) {
        return state == writer;
    }

    public boolean isEmpty() {
        return !(state instanceof Request);
    }

    public boolean admits(Object writer) {
        return allowedWriter(state) == writer;
    }

    public boolean hasEnded() {
        return allowedWriter(state) == ENDED;
    }

    /** Posts a request, and ends the output in the same step if {@code last}. */
    public Posted post(Request request, boolean last) {
        while (true) {
            Object seen = state;
            Object allowed = allowedWriter(seen);
            if (request.writer != null && request.writer != allowed) {
                return Posted.REFUSED;
            }
            Request previous = seen instanceof Request newest ? newest : null;
            request.link = previous;
            request.allowedWriter = last ? ENDED : allowed;
            if (STATE.compareAndSet(this, seen, request)) {
                return previous == null ? Posted.FIRST : Posted.BEHIND_OTHERS;
            }
        }
    }

    /** From now on only this writer may write, unless the output has ended. */
    public void admit(Object writer) {
        while (true) {
            Object seen = state;
            if (allowedWriter(seen) == ENDED) {
                return;
            }
            Object next = writer;
            if (seen instanceof Request newest) {
                Request blank = new Request(null, null, 0);
                blank.link = newest;
                blank.allowedWriter = writer;
                next = blank;
            }
            if (STATE.compareAndSet(this, seen, next)) {
                return;
            }
        }
    }

    /** From now on nobody may write. */
    public void end() {
        admit(ENDED);
    }

    /** Takes every request, and returns the oldest. */
    public @Nullable Request take() {
        while (state instanceof Request newest) {
            if (STATE.compareAndSet(this, newest, newest.allowedWriter)) {
                return reversed(newest);
            }
        }
        return null;
    }

    private static @Nullable Request reversed(Request newest) {
        Request after = null;
        for (Request request = newest; request != null; ) {
            Request before = request.link;
            request.link = after;
            after = request;
            request = before;
        }
        return after;
    }

    private static Object allowedWriter(Object state) {
        return state instanceof Request newest ? newest.allowedWriter : state;
    }
}
