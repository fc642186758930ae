package io.gyre.loop.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The members of one loop: who is there, who wants a flush, and who has yet to hear that the loop is ending. */
final class LoopMembers {
    private final LoopCore core;
    private final ArrayList<LoopMember> present = new ArrayList<>();
    private final ArrayDeque<LoopMember> toFlush = new ArrayDeque<>();
    private final ArrayDeque<LoopMember> toTell = new ArrayDeque<>();
    private boolean ending;
    private @Nullable Throwable abortCause;

    LoopMembers(LoopCore core) {
        this.core = core;
    }

    void add(LoopMember member) {
        if (member.index >= 0) {
            return;
        }
        member.index = present.size();
        present.add(member);
        core.counters().members = present.size();
        if (ending) {
            toTell.add(member);
        }
    }

    void remove(LoopMember member) {
        if (!contains(member)) {
            return;
        }
        LoopMember last = present.removeLast();
        if (last != member) {
            last.index = member.index;
            present.set(last.index, last);
        }
        member.index = -1;
        core.counters().members = present.size();
    }

    void handOver(LoopMember member) {
        assert !ending : "a loop that is ending has its members listed in toTell";
        remove(member);
        if (member.flushRequested) {
            member.flushRequested = false;
            toFlush.removeLastOccurrence(member);
        }
    }

    // A member that has moved to another loop has an index there.
    private boolean contains(LoopMember member) {
        int index = member.index;
        return index >= 0 && index < present.size() && present.get(index) == member;
    }

    boolean isEmpty() {
        return present.isEmpty();
    }

    List<LoopMember> snapshot() {
        return new ArrayList<>(present);
    }

    void requestFlush(LoopMember member) {
        if (!member.flushRequested) {
            member.flushRequested = true;
            toFlush.add(member);
        }
    }

    boolean hasWork() {
        return !toFlush.isEmpty() || (ending && !toTell.isEmpty());
    }

    /**
     * Serves the requests made so far. Those made meanwhile wait for the next phase, or a producer could go on for
     * ever.
     */
    void flush() {
        for (int left = toFlush.size(); left > 0; left--) {
            LoopMember member = toFlush.remove();
            member.flushRequested = false;
            try {
                member.flush();
            } catch (Throwable e) {
                core.report("a flush failed", e);
                abort(member, e);
            }
        }
    }

    /** From now on, {@link #tell()} asks every member to shut down. */
    void beginShutdown() {
        ending = true;
        toTell.addAll(present);
    }

    /** From now on, {@link #tell()} aborts every member. */
    void beginAbort(Throwable cause) {
        abortCause = cause;
        beginShutdown();
    }

    void tell() {
        for (int left = toTell.size(); left > 0; left--) {
            LoopMember member = toTell.remove();
            if (!contains(member)) {
                continue;
            }
            if (abortCause != null) {
                abort(member, abortCause);
            } else if (!member.toldToShutDown) {
                shutDown(member);
            }
        }
    }

    private void shutDown(LoopMember member) {
        member.toldToShutDown = true;
        try {
            member.shutdown();
        } catch (Throwable e) {
            core.report("shutting a channel down failed", e);
            abort(member, e);
        }
    }

    private void abort(LoopMember member, Throwable cause) {
        if (member.toldToAbort) {
            return;
        }
        member.toldToAbort = true;
        try {
            member.abandon(cause);
        } catch (Throwable e) {
            core.report("aborting a channel failed", e);
        }
    }

    /** Sees out whoever is left after the driver has closed. */
    void forceAllClosed() {
        while (!present.isEmpty()) {
            tell();
            for (LoopMember member : snapshot()) {
                try {
                    if (contains(member)) {
                        member.forceClosed();
                    }
                } catch (Throwable e) {
                    core.report("forcing a channel closed failed", e);
                }
                remove(member);
            }
        }
        toFlush.clear();
        toTell.clear();
    }
}
