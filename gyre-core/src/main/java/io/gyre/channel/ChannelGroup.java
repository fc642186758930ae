package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Channels to write to or close together, on any number of loops. A member leaves when it closes or is upgraded. Any thread may call
 * any method. A broadcast is one task for each loop, or runs at once for the caller's own loop, and the broadcasts of
 * one thread keep their order; to put a member's own write or close behind one, wait for its future. A slow member
 * holds up nobody. Its futures are the JDK's, as a group belongs to no one loop.
 *
 * @param <O> what the members accept
 */
public final class ChannelGroup<O> {
    /**
     * What a broadcast does about a member that is not writable, in place of writing to it. Any thread may make one.
     *
     * @param <O> what the members accept
     */
    @FunctionalInterface
    public interface SlowPolicy<O> {
        /** Called on the member's loop. */
        void onSlow(Channel<O> member, O message);

        /** {@return the policy that lets the member miss the message} */
        static <O> SlowPolicy<O> skip() {
            return (_, _) -> {};
        }

        /** {@return the policy that aborts the member, so that none ever sees a gap} */
        static <O> SlowPolicy<O> close() {
            return (member, _) -> member.abort(new LimitExceededException(
                    "the write queue of a group's member",
                    member.queuedBytes(),
                    "highWaterMark",
                    member.limits().highWaterMark()));
        }
    }

    private final SlowPolicy<O> policy;

    // Guarded by this, and in a repeatable order for the simulator's sake.
    private final Map<EventLoop, Members> byLoop = new LinkedHashMap<>();
    private int size;
    private boolean closed;

    /** Creates an empty group. */
    public ChannelGroup(SlowPolicy<O> policy) {
        this.policy = requireNonNull(policy, "policy");
    }

    /** Adds a channel, and returns whether it is new. If the group has been closed, the channel is closed instead. */
    public boolean add(Channel<O> channel) {
        LoopFuture<?> whenClosed = channel.support().whenGone(channel);
        if (join(channel, whenClosed)) {
            whenClosed.addListener(done -> {
                if (!done.isCancelled()) {
                    remove(channel);
                }
            });
            return true;
        }
        whenClosed.cancel(false);
        if (isClosed()) {
            channel.close();
        }
        return false;
    }

    private synchronized boolean join(Channel<O> channel, LoopFuture<?> whenClosed) {
        if (closed) {
            return false;
        }
        Members members = byLoop.computeIfAbsent(channel.loop(), _ -> new Members());
        if (members.all.putIfAbsent(channel, whenClosed) != null) {
            return false;
        }
        members.snapshot = null;
        size++;
        return true;
    }

    /** Removes a channel, and returns whether it was a member. A broadcast already on its way may still reach it. */
    public synchronized boolean remove(Channel<O> channel) {
        Members members = byLoop.get(channel.loop());
        LoopFuture<?> whenClosed = members == null ? null : members.all.remove(channel);
        if (members == null || whenClosed == null) {
            return false;
        }
        whenClosed.cancel(false);
        members.snapshot = null;
        size--;
        if (members.all.isEmpty()) {
            byLoop.remove(channel.loop());
        }
        return true;
    }

    /** {@return the number of members} */
    public synchronized int size() {
        return size;
    }

    /** Writes a message to every member. The future gives the number that took it into their queues. */
    public CompletableFuture<Integer> broadcast(O message) {
        return broadcast(message, _ -> true);
    }

    /** Like {@link #broadcast(Object)}, for the members that pass a test, which runs on each one's loop. */
    public CompletableFuture<Integer> broadcast(O message, Predicate<? super Channel<O>> recipients) {
        requireNonNull(recipients, "recipients");
        Supplier<O> copies = copiesOf(requireNonNull(message, "message"));
        List<List<Channel<O>>> loops = members();
        CompletableFuture<Integer> done = newFuture(loops);
        AtomicInteger written = new AtomicInteger();
        Runnable loopDone = afterAll(loops.size(), () -> done.complete(written.get()));
        for (List<Channel<O>> members : loops) {
            Runnable task = () -> {
                written.addAndGet(write(members, copies, recipients));
                loopDone.run();
            };
            if (!members.getFirst().support().onLoop(task)) {
                loopDone.run();
            }
        }
        return done;
    }

    private int write(List<Channel<O>> members, Supplier<O> copies, Predicate<? super Channel<O>> recipients) {
        int written = 0;
        for (Channel<O> member : members) {
            try {
                if (!member.support().takesWritesOf(member) || !recipients.test(member)) {
                    continue;
                }
                if (!member.isWritable()) {
                    policy.onSlow(member, copies.get());
                } else if (member.write(copies.get())) {
                    written++;
                }
            } catch (RuntimeException | Error e) {
                member.support().closeAndReport(e);
            }
        }
        return written;
    }

    /** Writing a Buffer empties it, so each member gets one of its own that refers to the same bytes. */
    @SuppressWarnings("unchecked") // A Buffer in place of a Buffer.
    private static <O> Supplier<O> copiesOf(O message) {
        if (message instanceof Buffer buffer) {
            Bytes bytes = buffer.readBytes();
            return () -> (O) new Buffer().write(bytes);
        }
        Messages.keepLentFrameIn(message);
        return () -> message;
    }

    /** Closes every member, and any that is added later. The future completes when the present ones have closed. */
    public CompletableFuture<@Nullable Void> close() {
        List<List<Channel<O>>> loops;
        int count;
        synchronized (this) {
            closed = true;
            loops = members();
            count = size;
        }
        CompletableFuture<@Nullable Void> done = newFuture(loops);
        Runnable memberDone = afterAll(count, () -> done.complete(null));
        for (List<Channel<O>> members : loops) {
            Runnable task = () -> members.forEach(member -> member.close().addListener(_ -> memberDone.run()));
            if (!members.getFirst().support().onLoop(task)) {
                task.run();
            }
        }
        return done;
    }

    /** One that, like a loop's own, refuses to wait on a loop and drives a simulation when it waits. */
    private <T extends @Nullable Object> CompletableFuture<T> newFuture(List<List<Channel<O>>> loops) {
        return loops.isEmpty()
                ? new CompletableFuture<>()
                : loops.getFirst().getFirst().loop().<T>newPromise().toCompletableFuture();
    }

    private synchronized boolean isClosed() {
        return closed;
    }

    private synchronized List<List<Channel<O>>> members() {
        List<List<Channel<O>>> loops = new ArrayList<>();
        for (Members members : byLoop.values()) {
            if (members.snapshot == null) {
                members.snapshot = List.copyOf(members.all.keySet());
            }
            loops.add(members.snapshot);
        }
        return loops;
    }

    private static Runnable afterAll(int count, Runnable action) {
        if (count == 0) {
            action.run();
        }
        AtomicInteger left = new AtomicInteger(count);
        return () -> {
            if (left.decrementAndGet() == 0) {
                action.run();
            }
        };
    }

    /** The members of one loop, each with its wait for that member's close. */
    private final class Members {
        private final Map<Channel<O>, LoopFuture<?>> all = new LinkedHashMap<>();
        private @Nullable List<Channel<O>> snapshot;
    }
}
