package io.gyre.loop.internal;

import java.time.Duration;

/**
 * Decides when a loop waits a moment, so that more reads share its next turn, as a network card does with interrupts.
 *
 * <p>A loop that only just keeps up with many peers never sleeps: each turn finds three or four reads, and what it
 * could save goes to system calls. A pause trades a little latency for that time, so it is taken only when reads queue
 * already, and only while every peer takes far longer than the pause to answer. Reads are judged a window at a time.
 */
public final class Coalescing {
    /** A turn with this many reads is efficient enough, and needs no pause. */
    static final int FULL_TURN = 16;

    static final int WINDOW_READS = 64;

    /** The load is high only if it fills a window in this time. */
    static final long WINDOW_NANOS = 1_000_000;

    /** Pauses make reads queue up, which hides a falling load. So after this many windows, one goes without them. */
    static final int PAUSED_WINDOWS = 7;

    /** A peer counts as fast unless the gap before its read was this many times the pause. */
    static final int MIN_GAP_FACTOR = 16;

    /** The longest pause. With more, a window could not collect its reads in time, and pauses would switch off. */
    public static final Duration LONGEST = Duration.ofNanos(WINDOW_NANOS / 2);

    private final long pauseNanos;
    private long windowStart;
    private int windowReads;
    private long windowTurns;
    private int turnReads;
    private boolean fastPeer;
    private int pausedWindowsLeft;

    Coalescing(long pauseNanos, long now) {
        this.pauseNanos = pauseNanos;
        windowStart = now;
    }

    /** Notes a read on a connection that had neither sent nor received for so long. */
    void read(long now, long silenceNanos) {
        turnReads++;
        fastPeer |= silenceNanos < MIN_GAP_FACTOR * pauseNanos;
        if (++windowReads == WINDOW_READS) {
            endWindow(now);
        }
    }

    private void endWindow(long now) {
        if (!loadSuitsPauses(now)) {
            pausedWindowsLeft = 0;
        } else if (pausedWindowsLeft > 0) {
            pausedWindowsLeft--;
        } else if (windowTurns <= WINDOW_READS / 2) {
            pausedWindowsLeft = PAUSED_WINDOWS;
        }
        windowStart = now;
        windowReads = 0;
        windowTurns = 0;
        fastPeer = false;
    }

    private boolean loadSuitsPauses(long now) {
        return !fastPeer && now - windowStart <= WINDOW_NANOS;
    }

    /** The pause before the next turn, or 0. Call it once a turn. */
    long nextPause(long now) {
        int reads = turnReads;
        turnReads = 0;
        windowTurns++;
        return pausedWindowsLeft > 0 && reads > 0 && reads < FULL_TURN && loadSuitsPauses(now) ? pauseNanos : 0;
    }
}
