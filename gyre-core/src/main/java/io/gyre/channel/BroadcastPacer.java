package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.loop.internal.LoopCore;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the publishers of a group from getting far ahead of its loops. Whoever adds a broadcast to a full backlog is
 * held until that broadcast has been delivered. So the backlog is at most the limit and one broadcast for each
 * publisher, and publishers take turns.
 *
 * <p>A publisher only ever waits for loops to run their tasks, never for a peer or another publisher, and no loop
 * stops for it. That is why two loops that publish to each other cannot deadlock. It is thread-safe without locks.
 */
final class BroadcastPacer {
    /** The size to give for a message that could be of any size. Sixteen of them fill the backlog. */
    static final long UNKNOWN_BYTES = 16 * 1024;

    private static final long LIMIT_BYTES = 256 * 1024;

    /** What a broadcast counts for at least, which limits the backlog to 1,024 of them. */
    private static final long LEAST_BYTES = 256;

    /** What each of its tasks counts for. Movable members take one each, and this limits those that wait to 131,072. */
    private static final long TASK_BYTES = 2;

    private static final long STANDSTILL_SECONDS = 1;

    private final AtomicLong addedBytes = new AtomicLong();
    private final AtomicLong deliveredBytes = new AtomicLong();

    /** The value of {@link #addedBytes} when a thread last gave up waiting for loops that stood still. */
    private volatile long excusedBytes;

    /** Counts a broadcast. If the backlog is full and the caller is a socket's callback, that socket is paused. */
    Ticket add(long messageBytes, int tasks) {
        long bytes = Math.max(LEAST_BYTES, Math.max(messageBytes, tasks * TASK_BYTES));
        long position = addedBytes.addAndGet(bytes);
        InputSource source = InputSource.current();
        if (source == null) {
            return new Ticket(bytes, position, 1, null);
        }
        Runnable resume = position - deliveredBytes.get() > LIMIT_BYTES ? source.pauseInput() : null;
        Ticket ticket = new Ticket(bytes, position, 2, resume);
        // The caller's own loop delivers at once. The broadcast still counts until that loop has reached its tasks,
        // or one turn's input could be written to every member before any socket had been polled.
        if (!requireNonNull(LoopCore.current()).post(ticket::countDown)) {
            ticket.countDown();
        }
        return ticket;
    }

    /** One broadcast's place in the backlog. */
    final class Ticket {
        private final long bytes;
        private final long position;
        private final AtomicInteger stepsLeft;
        private final @Nullable Runnable resume;

        private Ticket(long bytes, long position, int steps, @Nullable Runnable resume) {
            this.bytes = bytes;
            this.position = position;
            this.resume = resume;
            stepsLeft = new AtomicInteger(steps);
        }

        /** Call it once, when every loop has delivered the broadcast. */
        void countDown() {
            if (stepsLeft.decrementAndGet() == 0) {
                deliveredBytes.addAndGet(bytes);
                if (resume != null) {
                    resume.run();
                }
            }
        }

        /** If the backlog is full and the caller is not a loop, waits for the broadcast's delivery. */
        void holdThread(Future<?> delivery) {
            long seen = deliveredBytes.get();
            if (position - Math.max(seen, excusedBytes) <= LIMIT_BYTES || LoopCore.current() != null) {
                return;
            }
            while (!await(delivery)) {
                long now = deliveredBytes.get();
                if (now == seen) {
                    // A loop may be waiting for a lock that this thread holds, so the thread gets more room.
                    excusedBytes = addedBytes.get();
                    return;
                }
                seen = now;
            }
        }
    }

    /** Returns false if the time ran out. An interrupt ends the wait, and is kept for the caller. */
    private static boolean await(Future<?> delivery) {
        try {
            delivery.get(STANDSTILL_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw new AssertionError("a broadcast's future never fails", e);
        } catch (TimeoutException _) {
            return false;
        }
        return true;
    }
}
