package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Connector;
import io.gyre.client.ClientException;
import io.gyre.client.Pool;
import io.gyre.client.PoolSettings;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.tls.TlsClient;
import io.gyre.tls.Trust;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends HTTP/1.1 requests to one server, on a pool of connections that each carry one request at a time. Any thread may
 * call any method, and only {@link #close()} blocks. To block for a response, call {@link LoopFuture#sync()}.
 *
 * {@snippet :
 * try (HttpClient client = HttpClient.of(group, "https://example.com")) {
 *     Response response = client.fetch(Request.get("/")).sync();
 * }
 * }
 *
 * <p>A call's futures belong to the caller's loop, if the caller is on one, and cancelling the call ends its request.
 * Any status is a success. A call fails with a {@link ClientException}, with a {@link BadMessageException} if the
 * response is malformed, or with whatever made the request's body fail.
 *
 * <p>An idempotent request is sent once more if a reused connection ends before any of its response has come, unless
 * its body is a stream that has been read from. Nothing else is ever sent twice, and no redirect is followed.
 */
public final class HttpClient implements AutoCloseable {
    private final EventLoopGroup group;
    private final Origin origin;
    private final Duration timeout;
    private final Headers host;
    private final Pool<ClientConnection> pool;

    private HttpClient(Builder builder, Origin origin) {
        this.origin = origin;
        group = builder.group;
        timeout = builder.timeout;
        host = Headers.of("Host", origin.authority());
        pool = Pool.of(group, builder.pool.withFailFast(true), builder.dialer(origin), ClientConnection::of);
    }

    /** {@return a client with the default settings, as from {@link Builder#build}} */
    public static HttpClient of(EventLoopGroup group, String origin) {
        return builder(group).build(origin);
    }

    /** {@return a builder of clients whose connections are on this group's loops} */
    public static Builder builder(EventLoopGroup group) {
        return new Builder(requireNonNull(group, "group"));
    }

    /** {@return as {@link #fetch(Request, CallOptions)}, with the default options} */
    public LoopFuture<Response> fetch(Request request) {
        return fetch(request, CallOptions.DEFAULT);
    }

    /**
     * {@return a future of the response with its whole body in memory, and without trailers} The timeout covers all of
     * it. A body past {@link HttpLimits#maxWholeBodyBytes()} is a {@link io.gyre.channel.LimitExceededException}.
     *
     * @throws IllegalArgumentException if the request is one for {@link #upgrade}
     * @throws IllegalStateException if the request's body is a stream that has a consumer already
     */
    public LoopFuture<Response> fetch(Request request, CallOptions options) {
        EventLoop loop = callersLoop();
        return call(loop, plain(request), options, new ClientGoal.Whole(loop));
    }

    /** {@return as {@link #send(Request, CallOptions)}, with the default options} */
    public LoopFuture<Response> send(Request request) {
        return send(request, CallOptions.DEFAULT);
    }

    /**
     * {@return a future of the response as soon as its head has arrived} Its body is a stream, which you must read,
     * pass on or discard. The timeout ends at the head, and leaves out the time that a request's body takes to send.
     *
     * @throws IllegalArgumentException if the request is one for {@link #upgrade}
     * @throws IllegalStateException if the request's body is a stream that has a consumer already
     */
    public LoopFuture<Response> send(Request request, CallOptions options) {
        EventLoop loop = callersLoop();
        return call(loop, plain(request), options, new ClientGoal.Streamed(loop));
    }

    /** {@return as {@link #upgrade(Request, CallOptions, Upgrade.Initializer)}, with the default options} */
    public <W> LoopFuture<Upgrade<W>> upgrade(Request request, Upgrade.Initializer<W> initializer) {
        return upgrade(request, CallOptions.DEFAULT, initializer);
    }

    /**
     * Asks to switch protocol, or for a tunnel. At a 101, or a 2xx to a CONNECT, the connection leaves this client and
     * gets a new pipeline. Any other response is given as by {@link #send}.
     *
     * @param request a CONNECT, or one with an {@code Upgrade} header, to which {@code Connection: Upgrade} is added
     * @throws IllegalArgumentException if the request is neither, or has a body
     */
    public <W> LoopFuture<Upgrade<W>> upgrade(
            Request request, CallOptions options, Upgrade.Initializer<W> initializer) {
        if (!asksToSwitch(request) || request.body().length() != 0) {
            throw new IllegalArgumentException(
                    "an upgrade needs an Upgrade header or a CONNECT, and no body; it was given " + request);
        }
        Headers headers = request.headers();
        if (headers.has(Field.UPGRADE) && !headers.hasConnectionOption("upgrade")) {
            headers = headers.plus("Connection", "Upgrade");
        }
        EventLoop loop = callersLoop();
        var goal = new ClientGoal.Switched<>(loop, requireNonNull(initializer, "initializer"));
        return call(loop, request.withHeaders(headers), options, goal);
    }

    private static boolean asksToSwitch(Request request) {
        return request.isConnect() || request.headers().has(Field.UPGRADE);
    }

    private static Request plain(Request request) {
        if (asksToSwitch(request)) {
            throw new IllegalArgumentException(request + " asks to switch protocol, so it is for upgrade()");
        }
        return request;
    }

    private EventLoop callersLoop() {
        EventLoop current = EventLoop.current();
        return current != null ? current : group.next();
    }

    private <T> LoopFuture<T> call(EventLoop loop, Request request, CallOptions options, ClientGoal<T> goal) {
        RequestSender.checkSendable(request.body());
        Request addressed = request.authority() != null ? request : request.withHeaders(host.plus(request.headers()));
        new ClientCall(pool, loop, addressed, options.timeoutOr(timeout), options.interimListener(), goal).start();
        return goal.result();
    }

    /**
     * Refuses new calls, finishes those that were made, bodies included, and closes the connections. What remains at
     * the timeout fails. Upgraded connections are left alone.
     *
     * @return a future that succeeds when every connection has closed
     */
    public LoopFuture<@Nullable Void> shutdownGracefully(Duration timeout) {
        return pool.shutdownGracefully(timeout);
    }

    /** Calls {@link #shutdownGracefully} with 15 seconds, and waits for the end unless the caller is on a loop. */
    @Override
    public void close() {
        pool.close();
    }

    /** {@return the origin} */
    @Override
    public String toString() {
        return "HttpClient[" + origin + "]";
    }

    /** Sets up clients. It is for one thread at a time. */
    public static final class Builder {
        private final EventLoopGroup group;
        private PoolSettings pool = PoolSettings.of(64).withBackoff(Duration.ofMillis(50), Duration.ofSeconds(1));
        private Duration timeout = Duration.ofSeconds(30);
        private HttpLimits limits = HttpLimits.DEFAULT;
        private Consumer<? super Bootstrap> bootstrap = _ -> {};
        private @Nullable TlsClient tls;
        private @Nullable SocketAddress address;

        private Builder(EventLoopGroup group) {
            this.group = group;
        }

        /**
         * Sets the pool, which always {@linkplain PoolSettings#failFast() fails fast}. By default it has up to 64
         * connections, and backs off for at most a second.
         */
        public Builder pool(PoolSettings settings) {
            pool = requireNonNull(settings, "settings");
            return this;
        }

        /**
         * Sets the timeout of a call that names none, which includes its wait for a connection. It is 30 s by default.
         */
        public Builder timeout(Duration timeout) {
            this.timeout = CallOptions.checkTimeout(timeout);
            return this;
        }

        /** Sets the limits on responses, and the {@code bodyTimeout} and {@code writeTimeout}. */
        public Builder limits(HttpLimits limits) {
            this.limits = requireNonNull(limits, "limits");
            return this;
        }

        /** Sets the TLS of an https origin. By default it trusts the system's authorities. */
        public Builder tls(TlsClient tls) {
            this.tls = requireNonNull(tls, "tls");
            return this;
        }

        /**
         * Connects to this address, such as a Unix domain socket. The origin still names the server for Host and TLS.
         */
        public Builder connectTo(SocketAddress address) {
            this.address = requireNonNull(address, "address");
            return this;
        }

        /** Sets socket options, a channel's limits or a local address. It is called for each connection, on a loop. */
        public Builder bootstrap(Consumer<? super Bootstrap> settings) {
            bootstrap = requireNonNull(settings, "settings");
            return this;
        }

        /**
         * {@return a client, which connects when it is first used}
         *
         * @param origin a scheme, a host and perhaps a port, as in {@code https://example.com:8443}
         * @throws IllegalArgumentException if it has another form, or is plain http though {@link #tls} was set
         */
        public HttpClient build(String origin) {
            return new HttpClient(this, Origin.parse(origin));
        }

        /** Copies the settings, since the builder may change afterwards. */
        private Function<EventLoop, LoopFuture<Channel<Output>>> dialer(Origin origin) {
            if (tls != null && !origin.isSecure()) {
                throw new IllegalArgumentException("TLS was set, and " + origin + " is not https");
            }
            TlsClient secure = tls == null && origin.isSecure() ? TlsClient.of(Trust.system()) : tls;
            HttpLimits httpLimits = limits;
            Consumer<? super Bootstrap> settings = bootstrap;
            SocketAddress to = address;
            Duration connectTimeout = pool.connectTimeout();
            return loop -> {
                Bootstrap dial = new Bootstrap().connectTimeout(connectTimeout);
                settings.accept(dial);
                Connector<Output> connector = dial.group(loop)
                        .pipeline(pipeline -> ClientConnection.end(
                                secure == null ? pipeline : pipeline.add(secure.newStage(origin.host(), origin.port())),
                                httpLimits));
                return to != null ? connector.connect(to) : connector.connect(origin.host(), origin.port());
            };
        }
    }
}
