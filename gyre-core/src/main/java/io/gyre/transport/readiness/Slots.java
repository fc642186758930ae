package io.gyre.transport.readiness;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A driver's sockets, by token: a slot in the low half and a generation in the high. A report can outlive its socket,
 * as when a child process holds the descriptor between its fork and exec, and must not reach the slot's next owner.
 */
final class Slots {
    private static final int NO_SLOT = -1;

    private @Nullable ReadySocket<?>[] sockets = new ReadySocket<?>[16];

    /** For a taken slot its generation, and for a free one the next that is free. */
    private int[] marks = new int[sockets.length];

    private int firstFree = NO_SLOT;
    private int everTaken;
    private int generation;

    /** Returns the slot. */
    int add(ReadySocket<?> socket) {
        int slot = firstFree;
        if (slot != NO_SLOT) {
            firstFree = marks[slot];
        } else {
            if (everTaken == sockets.length) {
                marks = Arrays.copyOf(marks, everTaken * 2);
                sockets = Arrays.copyOf(sockets, everTaken * 2);
            }
            slot = everTaken++;
        }
        generation = (generation + 1) & Integer.MAX_VALUE;
        marks[slot] = generation;
        sockets[slot] = socket;
        return slot;
    }

    long token(int slot) {
        return (long) marks[slot] << Integer.SIZE | slot;
    }

    @Nullable
    ReadySocket<?> find(long token) {
        int slot = (int) token;
        return token(slot) == token ? sockets[slot] : null;
    }

    void remove(int slot) {
        sockets[slot] = null;
        marks[slot] = firstFree;
        firstFree = slot;
    }

    List<ReadySocket<?>> snapshot() {
        List<ReadySocket<?>> all = new ArrayList<>();
        for (ReadySocket<?> socket : sockets) {
            if (socket != null) {
                all.add(socket);
            }
        }
        return all;
    }
}
