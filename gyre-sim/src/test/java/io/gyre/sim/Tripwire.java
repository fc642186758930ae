package io.gyre.sim;

import java.util.ArrayList;
import java.util.List;

/** Counts the entries that pass it while it is armed, and throws at one of them. */
final class Tripwire {
    /** The names of the entries so far. */
    final List<String> passed = new ArrayList<>();

    final Throwable error;

    private final int fatalIndex;
    private boolean armed;

    /** The error must be unchecked. With a negative index it is never thrown. */
    Tripwire(int fatalIndex, Throwable error) {
        this.fatalIndex = fatalIndex;
        this.error = error;
    }

    void setArmed(boolean armed) {
        this.armed = armed;
    }

    boolean isArmed() {
        return armed;
    }

    void pass(String entry) {
        if (!armed) {
            return;
        }
        passed.add(entry);
        if (passed.size() - 1 != fatalIndex) {
            return;
        }
        if (error instanceof Error fatal) {
            throw fatal;
        }
        throw (RuntimeException) error;
    }
}
