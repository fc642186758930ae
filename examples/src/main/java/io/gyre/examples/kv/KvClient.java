package io.gyre.examples.kv;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Timeout;
import io.gyre.loop.EventLoop;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A client for {@link KvServer} or Redis, which any number of threads share. Their calls are pipelined on one connection,
 * which is made again, with back-off, whenever it is lost. All its state belongs to one loop, so it needs no lock.
 *
 * <p>A call ends once: with its reply, at its timeout, or with an {@link IOException}. It waits for a connection, but is
 * never sent twice, since only the caller knows whether a command may be repeated.
 */
public final class KvClient implements AutoCloseable {
    private static final long FIRST_BACK_OFF_MILLIS = 20;
    private static final long LONGEST_BACK_OFF_MILLIS = 2_000;

    private final EventLoop loop;
    private final String host;
    private final int port;
    private final Duration timeout;

    /** Each call with its request, oldest first. One that times out here leaves, and is never sent. */
    private final SequencedMap<Promise<Value>, Value> unsent = new LinkedHashMap<>();

    /** Replies come in the order of their requests, so a call keeps its place here even when it has timed out. */
    private final ArrayDeque<Promise<Value>> sent = new ArrayDeque<>();

    private @Nullable LoopFuture<?> connecting;
    private @Nullable Channel<Value> channel;
    private long backOffMillis = FIRST_BACK_OFF_MILLIS;
    private boolean closed;

    private KvClient(EventLoop loop, String host, int port, Duration timeout) {
        this.loop = loop;
        this.host = host;
        this.port = port;
        this.timeout = timeout;
    }

    /** Starts to connect, and returns at once. The timeout is for each call, and for each attempt to connect. */
    public static KvClient open(EventLoop loop, String host, int port, Duration timeout) {
        var client = new KvClient(loop, host, port, timeout);
        loop.execute(client::connect);
        loop.terminationFuture().addListener(_ -> client.shut());
        return client;
    }

    /** Sends a command. An error from the server is a reply like any other: a {@link Value.Failure}. */
    public LoopFuture<Value> call(String... words) {
        Value request = new Value.Array(Stream.of(words).map(Value::bulk).toList());
        if (words.length == 0) {
            throw new IllegalArgumentException("a call needs a command");
        }
        Promise<Value> call = loop.newPromise();
        try {
            loop.execute(() -> enqueue(call, request));
        } catch (RejectedExecutionException e) {
            call.fail(new IOException("the client's loop takes no more calls", e));
        }
        return call.orTimeout(timeout);
    }

    /** Closes the connection, and fails the calls that have no reply yet. */
    @Override
    public void close() {
        try {
            loop.execute(this::shut);
        } catch (RejectedExecutionException e) {
            // The end of the loop does it.
        }
    }

    private void enqueue(Promise<Value> call, Value request) {
        if (closed) {
            call.fail(new IOException("the client is closed"));
            return;
        }
        unsent.put(call, request);
        call.addListener(_ -> unsent.remove(call));
        send();
    }

    private void send() {
        while (channel != null && channel.isWritable() && !unsent.isEmpty()) {
            Map.Entry<Promise<Value>, Value> next = unsent.pollFirstEntry();
            if (next.getKey().isDone()) {
                continue;
            }
            if (sent.isEmpty()) {
                // Silence counts from the moment that a reply is owed.
                channel.setTimeout(Timeout.READ, timeout);
            }
            sent.add(next.getKey());
            channel.write(next.getValue());
        }
    }

    private void connect() {
        if (closed) {
            return;
        }
        connecting = new Bootstrap()
                .group(loop)
                .connectTimeout(timeout)
                .pipeline(pipeline -> pipeline.add(ValueDecoder.CLIENT).handle(new Replies()))
                .connect(host, port)
                .addListener(attempt -> {
                    if (attempt.isSuccess()) {
                        attempt.resultNow().closeFuture().addListener(_ -> backOff());
                    } else {
                        backOff();
                    }
                });
    }

    private void backOff() {
        if (closed || loop.isShuttingDown()) {
            return;
        }
        // At random within the upper half, so that clients that lost one server together do not return together.
        long delay = loop.random().nextLong(backOffMillis / 2, backOffMillis);
        backOffMillis = Math.min(2 * backOffMillis, LONGEST_BACK_OFF_MILLIS);
        var _ = loop.schedule(this::connect, Duration.ofMillis(delay));
    }

    private void shut() {
        closed = true;
        var cause = new IOException("the client is closed");
        while (!unsent.isEmpty()) {
            unsent.pollFirstEntry().getKey().fail(cause);
        }
        if (connecting != null) {
            connecting.cancel(false);
        }
        if (channel != null) {
            channel.abort(cause);
        }
    }

    private final class Replies implements Handler<Value, Value> {
        @Override
        public void onOpen(Channel<Value> opened) {
            channel = opened;
            send();
        }

        @Override
        public void onMessage(Channel<Value> from, Value reply) throws ProtocolException {
            if (sent.isEmpty()) {
                throw new ProtocolException("a reply came that no request had asked for");
            }
            // Only a reply shows that the server is well: one that accepts and hangs up is still backed off from.
            backOffMillis = FIRST_BACK_OFF_MILLIS;
            sent.remove().succeed(reply);
        }

        @Override
        public void onWritable(Channel<Value> drained) {
            send();
        }

        @Override
        public void onTimeout(Channel<Value> silent, Timeout which) {
            if (!sent.isEmpty()) {
                silent.abort(new SocketTimeoutException("the server was silent for " + timeout));
            }
        }

        @Override
        public void onError(Channel<Value> broken, Throwable error) {
            broken.abort(error);
        }

        @Override
        public void onClose(Channel<Value> lost, @Nullable Throwable cause) {
            channel = null;
            var failure = new IOException("the connection was lost, and the command may or may not have run", cause);
            while (!sent.isEmpty()) {
                sent.remove().fail(failure);
            }
        }
    }
}
