package io.gyre.loop.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The residents of one loop: who is there, who wants a flush, and who has yet to hear that the loop is ending. */
final class Residents {
    private final LoopCore core;
    private final ArrayList<Resident> present = new ArrayList<>();
    private final ArrayDeque<Resident> toFlush = new ArrayDeque<>();
    private final ArrayDeque<Resident> toTell = new ArrayDeque<>();
    private boolean ending;
    private @Nullable Throwable abortCause;

    Residents(LoopCore core) {
        this.core = core;
    }

    void add(Resident resident) {
        if (resident.index >= 0) {
            return;
        }
        resident.index = present.size();
        present.add(resident);
        core.counters().residents = present.size();
        if (ending) {
            toTell.add(resident);
        }
    }

    void remove(Resident resident) {
        if (!contains(resident)) {
            return;
        }
        Resident last = present.removeLast();
        if (last != resident) {
            last.index = resident.index;
            present.set(last.index, last);
        }
        resident.index = -1;
        core.counters().residents = present.size();
    }

    // A resident that has moved to another loop has an index there.
    private boolean contains(Resident resident) {
        int index = resident.index;
        return index >= 0 && index < present.size() && present.get(index) == resident;
    }

    boolean isEmpty() {
        return present.isEmpty();
    }

    List<Resident> snapshot() {
        return new ArrayList<>(present);
    }

    void requestFlush(Resident resident) {
        if (!resident.flushRequested) {
            resident.flushRequested = true;
            toFlush.add(resident);
        }
    }

    boolean hasWork() {
        return !toFlush.isEmpty() || (ending && !toTell.isEmpty());
    }

    /** Serves the requests made so far. Those made meanwhile wait for the next phase, or a producer could go on for ever. */
    void flush() {
        for (int left = toFlush.size(); left > 0; left--) {
            Resident resident = toFlush.remove();
            resident.flushRequested = false;
            try {
                resident.flush();
            } catch (Throwable e) {
                core.report("a flush failed", e);
                abort(resident, e);
            }
        }
    }

    /** From now on, {@link #tell()} asks every resident to shut down. */
    void beginShutdown() {
        ending = true;
        toTell.addAll(present);
    }

    /** From now on, {@link #tell()} aborts every resident. */
    void beginAbort(Throwable cause) {
        abortCause = cause;
        beginShutdown();
    }

    void tell() {
        for (int left = toTell.size(); left > 0; left--) {
            Resident resident = toTell.remove();
            if (!contains(resident)) {
                continue;
            }
            if (abortCause != null) {
                abort(resident, abortCause);
            } else if (!resident.toldToShutDown) {
                shutDown(resident);
            }
        }
    }

    private void shutDown(Resident resident) {
        resident.toldToShutDown = true;
        try {
            resident.shutdown();
        } catch (Throwable e) {
            core.report("shutting a channel down failed", e);
            abort(resident, e);
        }
    }

    private void abort(Resident resident, Throwable cause) {
        if (resident.toldToAbort) {
            return;
        }
        resident.toldToAbort = true;
        try {
            resident.abort(cause);
        } catch (Throwable e) {
            core.report("aborting a channel failed", e);
        }
    }

    /** Sees out whoever is left after the driver has closed. */
    void evictAll() {
        while (!present.isEmpty()) {
            tell();
            for (Resident resident : snapshot()) {
                try {
                    if (contains(resident)) {
                        resident.evict();
                    }
                } catch (Throwable e) {
                    core.report("evicting a channel failed", e);
                }
                remove(resident);
            }
        }
        toFlush.clear();
        toTell.clear();
    }
}
