package io.gyre.tls;

import java.util.LinkedHashSet;
import java.util.SequencedSet;

/**
 * Admits a bounded number of one loop's handshakes, and keeps the rest waiting.
 *
 * <p>It admits the oldest and the newest in turn. In order of arrival alone, a newcomer would wait for a whole crowd
 * that came to stall, and under lasting overload only clients that had already given up would be served.
 *
 * <p>The lock is there for a connection that has moved to another loop since it took its ticket. Only loops take it.
 */
final class AdmissionQueue {
    /**
     * How many hellos may be with the compute threads at once. This keeps their queue short, so a handshake that is
     * nearly done does not wait behind a crowd of new ones, and no work is spent on a client that leaves while it
     * waits.
     */
    static final int MAX_STARTING = 16;

    /**
     * A hello that gets a thread of its own counts for this many, or a storm would crowd all else off the processors.
     */
    static final int OWN_THREAD_WEIGHT = MAX_STARTING / 2;

    private enum Phase {
        WAITING,
        STARTING,
        STARTED,
        RETURNED
    }

    /** One handshake's place, first in the queue and then among the admitted. */
    final class Ticket {
        private final Runnable onAdmitted;
        private final int weight;
        private Phase phase = Phase.WAITING;

        private Ticket(int weight, Runnable onAdmitted) {
            this.weight = weight;
            this.onAdmitted = onAdmitted;
        }

        /** Says that the hello needs no more of a processor for now. Later calls do nothing. */
        void started() {
            synchronized (AdmissionQueue.this) {
                if (phase == Phase.STARTING) {
                    phase = Phase.STARTED;
                    starting -= weight;
                    admitWaiting();
                }
            }
        }

        /** Whether another handshake waits that could start if this one gave up its place. */
        boolean isWantedByAnother() {
            synchronized (AdmissionQueue.this) {
                return phase == Phase.STARTED && admitted == limit && !waiting.isEmpty();
            }
        }

        /** Gives up the place. Later calls do nothing. */
        void giveBack() {
            synchronized (AdmissionQueue.this) {
                if (phase == Phase.WAITING) {
                    waiting.remove(this);
                } else if (phase != Phase.RETURNED) {
                    starting -= phase == Phase.STARTING ? weight : 0;
                    admitted--;
                }
                phase = Phase.RETURNED;
                admitWaiting();
            }
        }
    }

    private final int limit;
    private final SequencedSet<Ticket> waiting = new LinkedHashSet<>();
    private int admitted;
    private int starting;
    private boolean newestIsNext;

    AdmissionQueue(int limit) {
        this.limit = limit;
    }

    /** The callback may run before this returns, and runs under the lock, so it should only queue a task. */
    synchronized Ticket join(int weight, Runnable onAdmitted) {
        Ticket ticket = new Ticket(weight, onAdmitted);
        waiting.add(ticket);
        admitWaiting();
        return ticket;
    }

    private void admitWaiting() {
        assert 0 <= starting && 0 <= admitted && admitted <= limit;
        while (admitted < limit && starting < MAX_STARTING && !waiting.isEmpty()) {
            Ticket next = newestIsNext ? waiting.removeLast() : waiting.removeFirst();
            newestIsNext = !newestIsNext;
            next.phase = Phase.STARTING;
            admitted++;
            starting += next.weight;
            next.onAdmitted.run();
        }
    }
}
