package io.gyre.transport.socket;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A driver's sockets, by token: a slot in the low half and a generation in the next 24 bits, which leaves the top byte
 * to the driver. A report can outlive its socket, as when a child process holds the descriptor between its fork and
 * exec, and must not reach the slot's next owner.
 *
 * @param <T> the driver's kind of socket
 */
public final class Slots<T> {
    private static final int NO_SLOT = -1;
    private static final int GENERATION_MASK = (1 << 24) - 1;

    private final List<@Nullable T> sockets = new ArrayList<>();

    /** For a taken slot its generation, and for a free one the next that is free. */
    private int[] marks = new int[16];

    private int firstFree = NO_SLOT;
    private int generation;
    private int size;

    /** Returns the slot. */
    public int add(T socket) {
        int slot = firstFree;
        if (slot != NO_SLOT) {
            firstFree = marks[slot];
        } else {
            slot = sockets.size();
            sockets.add(null);
            if (slot == marks.length) {
                marks = Arrays.copyOf(marks, slot * 2);
            }
        }
        generation = (generation + 1) & GENERATION_MASK;
        marks[slot] = generation;
        sockets.set(slot, socket);
        size++;
        return slot;
    }

    public long token(int slot) {
        return (long) marks[slot] << Integer.SIZE | slot;
    }

    public @Nullable T find(long token) {
        int slot = (int) token;
        return token(slot) == token ? sockets.get(slot) : null;
    }

    public void remove(int slot) {
        sockets.set(slot, null);
        marks[slot] = firstFree;
        firstFree = slot;
        size--;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public List<T> snapshot() {
        List<T> all = new ArrayList<>();
        for (T socket : sockets) {
            if (socket != null) {
                all.add(socket);
            }
        }
        return all;
    }
}
