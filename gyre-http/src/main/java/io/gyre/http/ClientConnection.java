package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.AttributeKey;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Layer;
import io.gyre.channel.Pipeline;
import io.gyre.channel.Timeout;
import io.gyre.client.Lease;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A client's side of one connection. It runs one {@link ClientExchange} at a time. For the channel's loop. */
final class ClientConnection implements Handler<Buffer, Output> {
    private static final AttributeKey<ClientConnection> KEY = new AttributeKey<>("HTTP client connection");
    private static final Layer<Buffer, Buffer, Output, Buffer> ENCODING = Layer.encoding(Output::writeTo);

    private final HttpLimits limits;
    private @Nullable Channel<Output> channel;
    private @Nullable ClientExchange exchange;

    /** What a graceful shutdown waits for, once one has begun. */
    private @Nullable Promise<@Nullable Void> drained;

    /** When the connection opened, or last finished an exchange. */
    private long heardAt;

    private boolean lastRequestHadBody;

    private ClientConnection(HttpLimits limits) {
        this.limits = limits;
    }

    /** Ends a new connection's pipeline. */
    static Channel<Output> end(Pipeline<Buffer, Buffer> pipeline, HttpLimits limits) {
        var connection = new ClientConnection(limits);
        Channel<Output> channel = pipeline.add(ENCODING).handle(connection);
        connection.channel = channel;
        connection.heardAt = channel.loop().nanoTime();
        channel.set(KEY, connection);
        channel.setTimeout(Timeout.WRITE, limits.writeTimeout());
        return channel;
    }

    /** The pool's greeting, which finds the connection of a channel that {@link #end} made. */
    static LoopFuture<ClientConnection> of(Channel<Output> channel) {
        Promise<ClientConnection> found = channel.loop().newPromise();
        found.succeed(requireNonNull(channel.get(KEY)));
        channel.set(KEY, null);
        return found;
    }

    /** Any thread that has borrowed the connection may ask. */
    Channel<Output> channel() {
        return requireNonNull(channel);
    }

    HttpLimits limits() {
        return limits;
    }

    boolean hasBeenSilentSince(long time) {
        return heardAt - time < 0;
    }

    boolean lastRequestHadBody() {
        return lastRequestHadBody;
    }

    void begin(ClientCall call, Lease<ClientConnection> lease) {
        assert exchange == null : "a connection was lent twice";
        exchange = new ClientExchange(this, call, lease);
        exchange.start();
    }

    /** Returns whether a shutdown still lets it carry another request. */
    boolean exchangeEnded(Request request) {
        exchange = null;
        lastRequestHadBody = request.body().length() != 0;
        heardAt = channel().loop().nanoTime();
        if (drained != null) {
            drained.succeed(null);
        }
        return drained == null;
    }

    /** None of HTTP's timeouts applies to the protocol that follows. */
    void leaveHttp() {
        channel().setTimeout(Timeout.WRITE, Duration.ZERO);
    }

    @Override
    public void onMessage(Channel<Output> unused, Buffer in) {
        if (exchange != null) {
            exchange.receive(in);
        } else {
            channel().abort(ClientExchange.unasked());
        }
    }

    @Override
    public void onEndOfInput(Channel<Output> unused) {
        if (exchange != null) {
            exchange.inputEnded();
        }
        var _ = channel().close();
    }

    @Override
    public void onTimeout(Channel<Output> unused, Timeout timeout) throws Exception {
        if (exchange != null) {
            exchange.stoodStill(timeout);
        } else {
            Handler.super.onTimeout(channel(), timeout);
        }
    }

    /** The error is the call's to report, so it is not logged. */
    @Override
    public void onError(Channel<Output> unused, Throwable error) {
        channel().abort(error);
    }

    @Override
    public void onShutdown(Channel<Output> unused) {
        if (exchange != null) {
            drained = channel().loop().newPromise();
            channel().keepOpenUntil(drained);
        }
    }

    @Override
    public void onClose(Channel<Output> unused, @Nullable Throwable cause) {
        if (exchange != null) {
            exchange.lost(cause);
        }
    }
}
