package io.gyre.client;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.Channel;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lends connections, each to one user at a time. It opens them as they are needed, backs off while that fails, and
 * closes those that are idle or old. Any thread may call any method, and only {@link #close()} blocks.
 *
 * <p>A connection whose channel has begun to close is never lent. So that the pool sees a peer's close, leave an idle
 * channel reading, and let it close at the end of its input, as it does by default.
 *
 * @param <C> the connection: a {@link Channel}, or an object of yours around one
 */
public final class Pool<C> implements AutoCloseable {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(15);

    private final PoolKeeper<C> keeper;
    private final int capacity;

    Pool(PoolKeeper<C> keeper) {
        this.keeper = keeper;
        capacity = keeper.capacity();
        keeper.start();
    }

    /**
     * {@return a pool of channels} One that has a TLS stage is lent only after its handshake.
     *
     * @param connect starts to connect on the given loop; it runs on one of the group's loops, and must not block
     */
    public static <O> Pool<Channel<O>> of(
            EventLoopGroup group, PoolSettings settings, Function<EventLoop, LoopFuture<Channel<O>>> connect) {
        return of(group, settings, connect, channel -> {
            Promise<Channel<O>> greeted = channel.loop().newPromise();
            greeted.succeed(channel);
            return greeted;
        });
    }

    /**
     * {@return a pool whose channels are greeted first, as with a login} If a greeting fails or takes too long, the
     * pool aborts the channel and backs off.
     *
     * @param connect starts to connect on the given loop; it runs on one of the group's loops, and must not block
     * @param greeting starts on the channel's loop, and yields what is lent: the channel, or an object of yours around
     *     it
     */
    public static <O, C> Pool<C> of(
            EventLoopGroup group,
            PoolSettings settings,
            Function<EventLoop, LoopFuture<Channel<O>>> connect,
            Function<? super Channel<O>, ? extends LoopFuture<C>> greeting) {
        requireNonNull(connect, "connect");
        requireNonNull(greeting, "greeting");
        var kind = new ConnectionKind<C>(1, loop -> Ready.after(loop, connect.apply(loop), greeting), _ -> false);
        return new Pool<>(new PoolKeeper<>(group, settings, kind));
    }

    /**
     * Borrows a connection, one on the caller's loop if that is free. Borrowers that have to wait are served in order.
     * To give up waiting, cancel the future: if that returns false, it may hold a lease, which must be ended.
     *
     * @return a lease, or a {@link ClientException}; listeners run on the caller's loop, if it is on one
     */
    public LoopFuture<Lease<C>> borrow(Duration timeout) {
        long nanos = Arguments.nanos(Arguments.positive("the timeout", timeout));
        EventLoop caller = EventLoop.current();
        Pooled<C> free = keeper.tryReserve(capacity, caller);
        EventLoop loop = keeper.loopOfFuture(caller, free);
        var borrower = new Borrower<C>(loop.newPromise(), capacity, caller, loop.nanoTime() + nanos);
        keeper.serveOrQueue(borrower, free);
        return borrower.future;
    }

    /**
     * Refuses new borrowers, serves those that are waiting, and closes each connection when it has been given back. At
     * the timeout, it fails the waiters and aborts the connections that remain. Another call can only bring that
     * nearer.
     *
     * @return a future that succeeds when every connection has closed
     */
    public LoopFuture<@Nullable Void> shutdownGracefully(Duration timeout) {
        return keeper.shutDown(Arguments.nanos(timeout));
    }

    /**
     * Calls {@link #shutdownGracefully} with 15 seconds, and waits for the end unless the caller is on a loop. An
     * interrupt cuts the time to nothing, and stays set.
     */
    @Override
    public void close() {
        LoopFuture<@Nullable Void> end = shutdownGracefully(CLOSE_TIMEOUT);
        try {
            if (EventLoop.current() == null) {
                end.sync();
            }
        } catch (InterruptedException e) {
            var _ = shutdownGracefully(Duration.ZERO);
            Thread.currentThread().interrupt();
        } catch (IOException e) {
            throw new AssertionError("a pool's end cannot fail", e);
        }
    }

    private record Borrower<C>(
            Promise<Lease<C>> future, int weight, @Nullable EventLoop caller, long deadline) implements Waiter<C> {
        @Override
        public void serve(Pooled<C> connection) {
            if (!future.succeed(new Lease<>(connection, weight))) {
                connection.release(weight);
            }
        }

        @Override
        public void fail(ClientException.Reason reason, String message, @Nullable Throwable cause) {
            future.fail(new ClientException(reason, false, message, cause));
        }
    }
}
