package io.gyre.channel;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * Puts a connection's output from all threads in one order, without a lock.
 *
 * <p>One word holds both the letters not yet taken and the <em>gate</em>: who may write, or that the output has ended.
 * So a write is either ahead of a close or refused, and the loop needs one load to know that it may write directly.
 */
class Mailbox {
    private static final Object NOBODY_YET = new Object();
    private static final Object ENDED = new Object();
    private static final AtomicReferenceFieldUpdater<Mailbox, Object> STATE =
            AtomicReferenceFieldUpdater.newUpdater(Mailbox.class, Object.class, "state");

    /** What became of a letter. Whoever posts the first must see that the mailbox is emptied. */
    enum Posted {
        REFUSED,
        FIRST,
        BEHIND_OTHERS
    }

    /** A request on its way to the loop. */
    static final class Letter {
        final @Nullable Object content;

        /** The channel that a message was written to, or null for a request that is never refused. */
        final @Nullable Object writer;

        final long estimate;

        /** The letter before this one while in the mailbox, and the one after it once taken. */
        @Nullable
        Letter link;

        private Object gate = ENDED;

        Letter(@Nullable Object content, @Nullable Object writer, long estimate) {
            this.content = content;
            this.writer = writer;
            this.estimate = estimate;
        }
    }

    /** The newest letter, or the gate if there is none. */
    private volatile Object state = NOBODY_YET;

    /** Whether this writer may write, and nothing is ahead of it. */
    boolean isClearFor(Object writer) {
        return state == writer;
    }

    boolean isEmpty() {
        return !(state instanceof Letter);
    }

    boolean admits(Object writer) {
        return gateOf(state) == writer;
    }

    boolean hasEnded() {
        return gateOf(state) == ENDED;
    }

    /** Posts a letter, and ends the output in the same step if {@code last}. */
    Posted post(Letter letter, boolean last) {
        while (true) {
            Object seen = state;
            Object gate = gateOf(seen);
            if (letter.writer != null && letter.writer != gate) {
                return Posted.REFUSED;
            }
            Letter previous = seen instanceof Letter newest ? newest : null;
            letter.link = previous;
            letter.gate = last ? ENDED : gate;
            if (STATE.compareAndSet(this, seen, letter)) {
                return previous == null ? Posted.FIRST : Posted.BEHIND_OTHERS;
            }
        }
    }

    /** From now on only this writer may write, unless the output has ended. */
    void admit(Object writer) {
        while (true) {
            Object seen = state;
            if (gateOf(seen) == ENDED) {
                return;
            }
            Object next = writer;
            if (seen instanceof Letter newest) {
                Letter blank = new Letter(null, null, 0);
                blank.link = newest;
                blank.gate = writer;
                next = blank;
            }
            if (STATE.compareAndSet(this, seen, next)) {
                return;
            }
        }
    }

    void end() {
        admit(ENDED);
    }

    /** Takes every letter, and returns the oldest. */
    @Nullable
    Letter take() {
        while (state instanceof Letter newest) {
            if (STATE.compareAndSet(this, newest, newest.gate)) {
                return reversed(newest);
            }
        }
        return null;
    }

    private static @Nullable Letter reversed(Letter newest) {
        Letter after = null;
        for (Letter letter = newest; letter != null; ) {
            Letter before = letter.link;
            letter.link = after;
            after = letter;
            letter = before;
        }
        return after;
    }

    private static Object gateOf(Object state) {
        return state instanceof Letter newest ? newest.gate : state;
    }
}
