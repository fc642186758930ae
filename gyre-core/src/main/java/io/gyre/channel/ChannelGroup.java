package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.GroupMembers.OnLoop;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Channels to write to or close together, on any number of loops. A member leaves when it closes or is upgraded. Any
 * thread may call any method. The futures are the JDK's, as a group belongs to no one loop.
 *
 * <p>A broadcast is one task for each loop, or runs at once for the caller's own loop, and the broadcasts of one thread
 * keep their order. A movable member takes a task of its own. To put a member's own write or close behind a broadcast,
 * wait for its future.
 *
 * <p>A slow member holds up nobody, but a busy loop does. Once 256 KiB or 1,024 broadcasts wait for the loops, whoever
 * adds another is held until that one has been delivered: a channel whose callback it is stops reading, and a thread
 * that is not a loop waits in the call. A loop's own tasks cannot be held, so one that publishes without end should
 * wait for each future.
 *
 * @param <O> what the members accept
 */
public final class ChannelGroup<O> implements Iterable<Channel<O>> {
    /**
     * What a broadcast does about a slow member, in place of writing to it. A member is slow from when more than its
     * high water mark waits for a socket that has refused it, or is held by a stage, until it is writable again. Any
     * thread may make a policy.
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
    private final GroupMembers<O> members = new GroupMembers<>();
    private final BroadcastPacer pacer = new BroadcastPacer();

    /** Creates an empty group. */
    public ChannelGroup(SlowPolicy<O> policy) {
        this.policy = requireNonNull(policy, "policy");
    }

    /** Adds a channel, and returns whether it is new. If the group has been closed, the channel is closed instead. */
    public boolean add(Channel<O> channel) {
        if (members.add(channel)) {
            return true;
        }
        if (members.isSealed()) {
            channel.close();
        }
        return false;
    }

    /** Removes a channel, and returns whether it was a member. A broadcast already on its way may still reach it. */
    public boolean remove(Channel<O> channel) {
        return members.remove(channel);
    }

    /** {@return whether a channel is a member} */
    public boolean contains(Channel<O> channel) {
        return members.contains(channel);
    }

    /** {@return the number of members} */
    public int size() {
        return members.size();
    }

    /** {@return the members of this moment, unaffected by those who come and go later} It cannot remove any. */
    @Override
    public Iterator<Channel<O>> iterator() {
        return members.snapshot().stream()
                .flatMap(loop -> loop.channels().stream())
                .iterator();
    }

    /** Writes a message to every member. The future gives the number that took it into their queues. */
    public CompletableFuture<Integer> broadcast(O message) {
        return broadcast(message, _ -> true);
    }

    /** Like {@link #broadcast(Object)}, for the members that pass a test, which runs on each one's loop. */
    public CompletableFuture<Integer> broadcast(O message, Predicate<? super Channel<O>> recipients) {
        requireNonNull(recipients, "recipients");
        long bytes = Messages.sizeOf(requireNonNull(message, "message"), BroadcastPacer.UNKNOWN_BYTES);
        return new Broadcast(copiesOf(message), null, recipients).start(bytes);
    }

    /**
     * Like {@link #broadcast(Object)}, but encodes the message once, on the calling thread. A member whose writes go
     * straight to this same encoder object is given the bytes, which still pass the layers below it, such as TLS. Any
     * other member is given the message. So the encoder must be thread-safe, and keep nothing between messages.
     *
     * @throws IllegalArgumentException if the encoder throws, in which case no member is written to
     */
    public CompletableFuture<Integer> broadcastEncoded(O message, Encoder<? super O> encoder) {
        return broadcastEncoded(message, encoder, _ -> true);
    }

    /** Like {@link #broadcastEncoded(Object, Encoder)}, for the members that pass a test on each one's loop. */
    public CompletableFuture<Integer> broadcastEncoded(
            O message, Encoder<? super O> encoder, Predicate<? super Channel<O>> recipients) {
        requireNonNull(encoder, "encoder");
        requireNonNull(recipients, "recipients");
        Supplier<O> copies = copiesOf(requireNonNull(message, "message"));
        Buffer out = new Buffer();
        try {
            encoder.encode(copies.get(), out);
        } catch (Exception e) {
            throw new IllegalArgumentException("a broadcast could not be encoded: " + e.getMessage(), e);
        }
        Bytes bytes = out.readBytes();
        return new Broadcast(copies, new Encoded(encoder, bytes), recipients).start(bytes.size());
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

    /**
     * Closes every member, behind this thread's earlier broadcasts, and any that is added later. The future completes
     * when the present ones have closed.
     */
    public CompletableFuture<@Nullable Void> close() {
        members.seal();
        return closeIf(_ -> true).<@Nullable Void>thenApply(_ -> null);
    }

    /**
     * Closes the members that pass a test, behind this thread's earlier broadcasts, and leaves the group open. The test
     * runs on each member's loop, and a member for which it throws is closed with that cause. The future gives the
     * number that were closed, once they have.
     */
    public CompletableFuture<Integer> closeIf(Predicate<? super Channel<O>> test) {
        requireNonNull(test, "test");
        List<OnLoop<O>> loops = members.snapshot();
        CompletableFuture<Integer> done = newFuture(loops);
        AtomicInteger closed = new AtomicInteger();
        int count = loops.stream().mapToInt(loop -> loop.channels().size()).sum();
        Runnable memberDone = afterAll(count, () -> done.complete(closed.get()));
        for (OnLoop<O> loop : loops) {
            Consumer<Channel<O>> visitor = member -> {
                if (isToClose(member, test)) {
                    closed.incrementAndGet();
                    member.close().addListener(_ -> memberDone.run());
                } else {
                    memberDone.run();
                }
            };
            if (!loop.visit(visitor, () -> {})) {
                // A loop that ends closes all its channels.
                loop.channels().forEach(member -> member.closeFuture().addListener(_ -> memberDone.run()));
            }
        }
        return done;
    }

    private boolean isToClose(Channel<O> member, Predicate<? super Channel<O>> test) {
        try {
            return !member.support().wasUpgraded(member) && test.test(member);
        } catch (RuntimeException | Error e) {
            member.support().closeAndReport(e);
            return true;
        }
    }

    /** One that, like a loop's own, refuses to wait on a loop and drives a simulation when it waits. */
    private CompletableFuture<Integer> newFuture(List<OnLoop<O>> loops) {
        return loops.isEmpty()
                ? new CompletableFuture<>()
                : loops.getFirst().loop().<Integer>newPromise().toCompletableFuture();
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

    /** One message on its way to the members. */
    private final class Broadcast {
        private final Supplier<O> copies;
        private final @Nullable Encoded encoded;
        private final Predicate<? super Channel<O>> recipients;
        private final LongAdder written = new LongAdder();

        Broadcast(Supplier<O> copies, @Nullable Encoded encoded, Predicate<? super Channel<O>> recipients) {
            this.copies = copies;
            this.encoded = encoded;
            this.recipients = recipients;
        }

        CompletableFuture<Integer> start(long bytes) {
            List<OnLoop<O>> loops = members.snapshot();
            if (loops.isEmpty()) {
                return CompletableFuture.completedFuture(0);
            }
            CompletableFuture<Integer> done = newFuture(loops);
            BroadcastPacer.Ticket ticket = pacer.add(bytes, loops.size());
            Runnable loopDone = afterAll(loops.size(), () -> {
                ticket.countDown();
                done.complete(written.intValue());
            });
            for (OnLoop<O> loop : loops) {
                if (!loop.visit(this::offer, loopDone)) {
                    loopDone.run();
                }
            }
            ticket.holdThread(done);
            return done;
        }

        private void offer(Channel<O> member) {
            if (writeTo(member)) {
                written.increment();
            }
        }

        private boolean writeTo(Channel<O> member) {
            ChannelSupport support = member.support();
            try {
                if (!support.takesWritesOf(member) || !recipients.test(member)) {
                    return false;
                }
                if (!member.isWritable() && support.isStalled()) {
                    policy.onSlow(member, copies.get());
                    return false;
                }
                return (encoded != null && support.writeEncoded(member, encoded)) || member.write(copies.get());
            } catch (RuntimeException | Error e) {
                support.closeAndReport(e);
                return false;
            }
        }
    }
}
