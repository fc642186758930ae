package io.gyre.channel;

import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Who is in a {@link ChannelGroup}, loop by loop. Thread-safe; a snapshot takes no lock while nobody comes or goes.
 *
 * <p>A movable member is listed by itself, as if it had a loop of its own. Its visits then go through its own queue of
 * tasks, which is what keeps them in order when it moves.
 */
final class GroupMembers<O> {
    /** The members that one loop had at one moment. There is at least one. */
    record OnLoop<O>(List<Channel<O>> channels, Passes passes) {
        EventLoop loop() {
            return channels.getFirst().loop();
        }

        /**
         * Visits each of them, now if this is their loop or else there, and then runs {@code afterwards}. Returns
         * false, having done neither, if the loop has ended.
         */
        boolean visit(Consumer<Channel<O>> visitor, Runnable afterwards) {
            Runnable pass = () -> channels.forEach(visitor);
            Runnable step = () -> passes.run(pass, afterwards);
            ChannelSupport first = channels.getFirst().support();
            // Visited at once, a movable member's policy could broadcast to the next member ahead of this message.
            return first.mover() == null ? first.onLoop(step) : first.post(step);
        }
    }

    /**
     * Runs the passes over one loop's members one after another. A policy or a filter that broadcasts would otherwise
     * get its message to some members ahead of the one being delivered, and to the others behind it.
     */
    static final class Passes {
        private final ArrayDeque<Runnable> waiting = new ArrayDeque<>(2);
        private final ArrayDeque<Runnable> followUps = new ArrayDeque<>(2);
        private boolean running;

        void run(Runnable pass, Runnable afterwards) {
            waiting.add(pass);
            followUps.add(afterwards);
            if (running) {
                return;
            }
            running = true;
            try {
                runAll(waiting);
            } finally {
                running = false;
                runAll(followUps);
            }
        }

        private static void runAll(ArrayDeque<Runnable> tasks) {
            for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
                task.run();
            }
        }
    }

    /** The members of one loop, each with its wait for that member to close or be upgraded. */
    private static final class Roll<O> {
        private final Map<Channel<O>, LoopFuture<?>> waits = new LinkedHashMap<>();
        private final Passes passes = new Passes();
        private @Nullable OnLoop<O> snapshot;

        OnLoop<O> snapshot() {
            if (snapshot == null) {
                snapshot = new OnLoop<>(List.copyOf(waits.keySet()), passes);
            }
            return snapshot;
        }
    }

    // Changed under this object's lock, and in a repeatable order for the simulator's sake.
    private final Map<Object, Roll<O>> byLoop = new LinkedHashMap<>();
    private volatile @Nullable List<OnLoop<O>> snapshot;
    private int size;
    private boolean sealed;

    /** Returns false if the channel is there already, or if no more are taken. */
    boolean add(Channel<O> channel) {
        LoopFuture<?> gone = channel.support().whenGone(channel);
        if (!enter(channel, gone)) {
            gone.cancel(false);
            return false;
        }
        gone.addListener(done -> {
            if (!done.isCancelled()) {
                remove(channel);
            }
        });
        return true;
    }

    private synchronized boolean enter(Channel<O> channel, LoopFuture<?> gone) {
        if (sealed) {
            return false;
        }
        Roll<O> roll = byLoop.computeIfAbsent(keyOf(channel), _ -> new Roll<>());
        if (roll.waits.putIfAbsent(channel, gone) != null) {
            return false;
        }
        changed(roll, 1);
        return true;
    }

    synchronized boolean remove(Channel<O> channel) {
        Roll<O> roll = byLoop.get(keyOf(channel));
        LoopFuture<?> gone = roll == null ? null : roll.waits.remove(channel);
        if (roll == null || gone == null) {
            return false;
        }
        gone.cancel(false);
        changed(roll, -1);
        if (roll.waits.isEmpty()) {
            byLoop.remove(keyOf(channel));
        }
        return true;
    }

    private static Object keyOf(Channel<?> channel) {
        return channel.support().mover() == null ? channel.loop() : channel;
    }

    private void changed(Roll<O> roll, int change) {
        roll.snapshot = null;
        snapshot = null;
        size += change;
    }

    synchronized boolean contains(Channel<O> channel) {
        Roll<O> roll = byLoop.get(keyOf(channel));
        return roll != null && roll.waits.containsKey(channel);
    }

    synchronized int size() {
        return size;
    }

    /** From now on no channel is added. */
    synchronized void seal() {
        sealed = true;
    }

    synchronized boolean isSealed() {
        return sealed;
    }

    List<OnLoop<O>> snapshot() {
        List<OnLoop<O>> loops = snapshot;
        return loops != null ? loops : newSnapshot();
    }

    private synchronized List<OnLoop<O>> newSnapshot() {
        List<OnLoop<O>> loops = byLoop.values().stream().map(Roll::snapshot).toList();
        snapshot = loops;
        return loops;
    }
}
