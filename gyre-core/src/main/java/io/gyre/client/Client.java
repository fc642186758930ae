package io.gyre.client;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Pipeline;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to one server and matches its replies. Calls are pipelined on a pool of connections, which are opened
 * when needed and replaced when lost. Any thread may call any method, and only {@link #close()} blocks.
 *
 * <p>A call's future completes exactly once: with its own reply, or with a {@link ClientException} that says whether
 * the request can have been sent. Its listeners run on the caller's loop, if it is on one. Cancelling it keeps a
 * request that is still waiting from being sent, and drops the reply to one that has been. With one connection, which
 * is the default, requests leave in happens-before order.
 *
 * <p>Requests and replies cross threads, so they must be values, such as {@link io.gyre.buffer.Bytes}, and not lent
 * buffers. A request is encoded when it is sent, and must not change meanwhile.
 *
 * @param <Q> a request
 * @param <R> a reply
 */
public final class Client<Q, R> implements AutoCloseable {
    private final PoolKeeper<Session<Q, R>> keeper;
    private final Pool<Session<Q, R>> pool;
    private final long timeoutNanos;

    private Client(EventLoopGroup group, Protocol<Q, R> protocol, SocketAddress server) {
        var kind = new ConnectionKind<Session<Q, R>>(
                protocol.maxInFlight(), loop -> SessionHandler.open(protocol, server, loop), Session::isHeldUp);
        keeper = new PoolKeeper<>(group, protocol.pool(), kind);
        pool = new Pool<>(keeper);
        timeoutNanos = Arguments.nanos(protocol.timeout());
    }

    /**
     * {@return a builder of clients whose replies come in the order of their requests, unless it is told otherwise}
     *
     * @param layers adds TLS, a codec and the like to each connection's pipeline, and returns the result
     */
    public static <Q, R> Builder<Q, R> builder(
            EventLoopGroup group, Function<Pipeline<Buffer, Buffer>, Pipeline<R, Q>> layers) {
        return new Builder<>(requireNonNull(group, "group"), requireNonNull(layers, "layers"));
    }

    /** Sends a request at most once, and returns the future of its reply, within the client's timeout. */
    public LoopFuture<R> call(Q request) {
        return start(request, timeoutNanos, null);
    }

    /** As {@link #call(Object)}, with a timeout of its own, which includes the wait for a connection. */
    public LoopFuture<R> call(Q request, Duration timeout) {
        return start(request, Arguments.nanos(Arguments.positive("the timeout", timeout)), null);
    }

    /**
     * As {@link #call(Object, Duration)}, for a request that is safe to repeat. If its connection is lost, it joins the
     * end of the queue and is sent again, up to this many times, all within the one timeout.
     */
    public LoopFuture<R> callWithRetries(Q request, Duration timeout, int retries) {
        Arguments.between("retries", retries, 0, Integer.MAX_VALUE);
        long nanos = Arguments.nanos(Arguments.positive("the timeout", timeout));
        return start(request, nanos, new Call.Retries<>(keeper, retries, false));
    }

    private LoopFuture<R> start(Q request, long nanos, Call.@Nullable Retries<Q, R> retries) {
        requireNonNull(request, "request");
        EventLoop caller = EventLoop.current();
        Pooled<Session<Q, R>> reserved = keeper.tryReserve(1, caller);
        EventLoop loop = keeper.loopOfFuture(caller, reserved);
        long now = loop.nanoTime();
        var call = new Call<Q, R>(request, loop.newPromise(), caller, now, now + nanos, retries);
        keeper.serveOrQueue(call, reserved);
        return call.future();
    }

    /**
     * Borrows a connection for the caller alone, as a transaction or a blocking command needs. It is as {@link
     * Pool#borrow}, and waits in the same queue as the calls, until a connection has none in flight.
     */
    public LoopFuture<Lease<Session<Q, R>>> borrow(Duration timeout) {
        return pool.borrow(timeout);
    }

    /**
     * Refuses new calls, lets those that were made and any leases finish, and closes the connections. At the timeout,
     * it fails the calls and aborts the connections that remain. Another call can only bring that nearer.
     *
     * @return a future that succeeds when every connection has closed
     */
    public LoopFuture<@Nullable Void> shutdownGracefully(Duration timeout) {
        return pool.shutdownGracefully(timeout);
    }

    /** As {@link Pool#close()}: it drains for up to 15 seconds, and waits for that unless the caller is on a loop. */
    @Override
    public void close() {
        pool.close();
    }

    /**
     * A client's settings. Each method returns this builder. It is for one thread, and can build many clients. The
     * functions that it is given run on the group's loops, and must not block.
     *
     * @param <Q> a request
     * @param <R> a reply
     */
    public static final class Builder<Q, R> {
        private final EventLoopGroup group;
        private final Function<Pipeline<Buffer, Buffer>, Pipeline<R, Q>> layers;
        private Consumer<? super Bootstrap> bootstrap = _ -> {};
        private Supplier<Matcher<Q, R>> matchers = Matcher.InOrder::new;
        private long maxId = Long.MAX_VALUE;
        private @Nullable Function<? super Session<Q, R>, ? extends LoopFuture<?>> greeting;
        private Predicate<? super R> isPush = _ -> false;
        private BiConsumer<? super Session<Q, R>, ? super R> pushListener = (_, _) -> {};
        private Duration timeout = Duration.ofSeconds(30);
        private int maxInFlight = 1024;
        private PoolSettings pool = PoolSettings.of(1);

        private Builder(EventLoopGroup group, Function<Pipeline<Buffer, Buffer>, Pipeline<R, Q>> layers) {
            this.group = group;
            this.layers = layers;
        }

        /**
         * Matches replies by id, so that they may come in any order. Each connection numbers its requests from 1 to
         * {@code maxId} and round again, and uses no id again until its reply has come.
         *
         * @param withId returns a request with the given id; what it throws fails that call alone
         * @param idOf returns a reply's id, or 0 for a message that has none, such as a banner
         */
        public Builder<Q, R> matchById(
                long maxId, BiFunction<? super Q, Long, ? extends Q> withId, ToLongFunction<? super R> idOf) {
            Arguments.between("maxId", maxId, 1, Long.MAX_VALUE);
            requireNonNull(withId, "withId");
            requireNonNull(idOf, "idOf");
            this.maxId = maxId;
            matchers = () -> new Matcher.ById<>(maxId, withId, idOf);
            return this;
        }

        /**
         * Sets what each new connection does first, such as logging in. It gets no other call until the greeting's
         * future has succeeded. If that fails, the connection is aborted and the client backs off.
         */
        public Builder<Q, R> greeting(Function<? super Session<Q, R>, ? extends LoopFuture<?>> greeting) {
            this.greeting = requireNonNull(greeting, "greeting");
            return this;
        }

        /**
         * Says which messages the server sends unasked, and who gets them, in order and on their connection's loop. Any
         * other message that answers no call is an error, which closes its connection.
         */
        public Builder<Q, R> pushes(
                Predicate<? super R> isPush, BiConsumer<? super Session<Q, R>, ? super R> listener) {
            this.isPush = requireNonNull(isPush, "isPush");
            pushListener = requireNonNull(listener, "listener");
            return this;
        }

        /**
         * Sets the timeout of a call that names none; 30 s by default. A connection is replaced when it is stuck on a
         * call that has timed out, is this old, and was sent at least half this long ago.
         */
        public Builder<Q, R> timeout(Duration timeout) {
            this.timeout = Arguments.positive("the timeout", timeout);
            return this;
        }

        /**
         * Sets how many requests may await their replies on a connection; 1,024 by default, and 1 for no pipelining.
         */
        public Builder<Q, R> maxInFlight(int calls) {
            Arguments.between("maxInFlight", calls, 1, Pooled.MAX_CAPACITY);
            maxInFlight = calls;
            return this;
        }

        /**
         * Sets the number of connections, the queue's length and the back-off. The default is
         * {@code PoolSettings.of(1)}.
         */
        public Builder<Q, R> pool(PoolSettings settings) {
            pool = requireNonNull(settings, "settings");
            return this;
        }

        /**
         * Sets socket options, limits or a local address on each connection's bootstrap. The client chooses the loop.
         */
        public Builder<Q, R> bootstrap(Consumer<? super Bootstrap> configure) {
            bootstrap = requireNonNull(configure, "configure");
            return this;
        }

        /**
         * {@return a client of a server at a literal address or a name} A name is looked up anew for each connection.
         */
        public Client<Q, R> build(String host, int port) {
            return build(InetSocketAddress.createUnresolved(host, port));
        }

        /** {@return a client of a server at an IP or Unix domain address} It does not wait for a connection. */
        public Client<Q, R> build(SocketAddress server) {
            int inFlight = (int) Math.min(maxInFlight, maxId);
            var protocol = new Protocol<>(
                    bootstrap, layers, matchers, greeting, isPush, pushListener, timeout, inFlight, pool);
            return new Client<>(group, protocol, requireNonNull(server, "server"));
        }
    }
}
