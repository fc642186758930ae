package io.gyre.loop.internal;

import org.jspecify.annotations.Nullable;

/**
 * A hierarchical timing wheel whose finest slot is one nanosecond wide, so it orders timers exactly and never compares
 * two of them.
 *
 * <p>A key is read as digits of six bits. A timer sits at the level of the highest digit in which its key differs from
 * the cursor, in the slot that this digit names. So the first occupied slot holds the earliest timer, and equal
 * deadlines always share a slot, whose list keeps them in the order of arming. Nothing ticks: when a slot comes due,
 * the cursor jumps to its earliest key and its timers drop to lower levels, each at most once a level.
 */
@SuppressWarnings("NullAway") // The links of an armed timer are never null, and only those are followed.
final class TimerWheel {
    static final long NONE = Long.MAX_VALUE;

    private static final int BITS = 6;
    private static final int WIDTH = 1 << BITS;
    private static final int LEVELS = (Long.SIZE + BITS - 1) / BITS;

    /** The head of a circular list. Its key is at most that of any member, and exact unless one was removed. */
    private static final class Slot extends Timer {
        final int index;

        Slot(int index) {
            this.index = index;
            previous = this;
            next = this;
        }

        @Override
        protected void expire() {
            throw new AssertionError("a slot is not a timer");
        }
    }

    private final Slot[] slots = new Slot[LEVELS * WIDTH];
    private final long[] occupiedSlots = new long[LEVELS];
    private int occupiedLevels;
    private long cursor;
    private int size;

    int size() {
        return size;
    }

    /** Arms a timer, or moves it. The key must not be negative. */
    void add(Timer timer, long key) {
        remove(timer);
        if (key < cursor) {
            rewind(key);
        }
        timer.key = key;
        link(timer);
        size++;
    }

    void remove(Timer timer) {
        Timer after = timer.next;
        if (after == null) {
            return;
        }
        Timer before = timer.previous;
        before.next = after;
        after.previous = before;
        timer.previous = null;
        timer.next = null;
        size--;
        if (before == after) {
            vacate((Slot) after);
        }
    }

    /** When to call {@link #poll} next, or {@link #NONE}. It is early if the timer that was first has been removed. */
    long nextKey() {
        return size == 0 ? NONE : first().key;
    }

    /** Removes the earliest timer, if it is due. */
    @Nullable
    Timer poll(long now) {
        while (size > 0) {
            Slot slot = first();
            if (slot.key > now) {
                break;
            }
            Timer head = slot.next;
            if (head.key == slot.key) {
                remove(head);
                return head;
            }
            cascade(slot);
        }
        return null;
    }

    private Slot first() {
        int level = Integer.numberOfTrailingZeros(occupiedLevels);
        return slots[level * WIDTH + Long.numberOfTrailingZeros(occupiedSlots[level])];
    }

    private void link(Timer timer) {
        Slot slot = occupy(levelOf(timer.key ^ cursor), timer.key);
        Timer last = slot.previous;
        timer.previous = last;
        timer.next = slot;
        last.next = timer;
        slot.previous = timer;
    }

    private static int levelOf(long difference) {
        return (Long.SIZE - 1 - Long.numberOfLeadingZeros(difference | 1)) / BITS;
    }

    /** The slot for a key at a level, marked as holding that key. */
    private Slot occupy(int level, long key) {
        int digit = (int) (key >>> (level * BITS)) & (WIDTH - 1);
        int index = level * WIDTH + digit;
        Slot slot = slots[index];
        if (slot == null) {
            slot = new Slot(index);
            slots[index] = slot;
        }
        if ((occupiedSlots[level] & (1L << digit)) == 0) {
            occupiedSlots[level] |= 1L << digit;
            occupiedLevels |= 1 << level;
            slot.key = key;
        } else if (key < slot.key) {
            slot.key = key;
        }
        return slot;
    }

    private void vacate(Slot slot) {
        slot.previous = slot;
        slot.next = slot;
        int level = slot.index / WIDTH;
        occupiedSlots[level] &= ~(1L << (slot.index % WIDTH));
        if (occupiedSlots[level] == 0) {
            occupiedLevels &= ~(1 << level);
        }
    }

    private void cascade(Slot slot) {
        cursor = slot.key;
        Timer timer = slot.next;
        vacate(slot);
        while (timer != slot) {
            Timer following = timer.next;
            link(timer);
            timer = following;
        }
    }

    /**
     * Moves the cursor back, for a timer that is overdue on arrival. Seen from the new cursor, all the levels below the
     * highest digit that changes make up one slot, so their lists are joined whole and no timer is visited.
     */
    private void rewind(long key) {
        int level = levelOf(key ^ cursor);
        while (Integer.numberOfTrailingZeros(occupiedLevels) < level) {
            Slot from = first();
            Slot to = occupy(level, from.key);
            from.next.previous = to.previous;
            to.previous.next = from.next;
            from.previous.next = to;
            to.previous = from.previous;
            vacate(from);
        }
        cursor = key;
    }
}
