package io.gyre.examples.kv;

import io.gyre.buffer.Bytes;
import io.gyre.client.Client;
import io.gyre.client.ClientException;
import io.gyre.client.PoolSettings;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.time.Duration;
import java.util.List;

/**
 * A pooled, pipelined, reconnecting client for {@link KvServer} or Redis, which any number of threads share. With one
 * connection, a thread's commands run in the order of its calls.
 */
public final class KvClient implements AutoCloseable {
    private final Client<Value, Value> client;

    /** Returns at once, and connects when it is first used. The timeout is for each call. */
    public KvClient(EventLoopGroup group, String host, int port, int connections, Duration timeout) {
        client = Client.builder(group, pipeline -> pipeline.add(ValueDecoder.CLIENT))
                .greeting(session -> session.call(Value.command("PING")).map(KvClient::requireReady))
                .pool(PoolSettings.of(connections))
                .timeout(timeout)
                .build(host, port);
    }

    /** After a restart, Redis accepts connections but answers with an error until it has loaded its data. */
    private static Value requireReady(Value reply) {
        if (reply instanceof Value.Failure(String text)) {
            throw new IllegalStateException("the server is not ready: " + text);
        }
        return reply;
    }

    /**
     * Sends a command, at most once. An error from the server is a reply like any other: a {@link Value.Failure}. With
     * no reply, the future fails with a {@link ClientException}.
     */
    public LoopFuture<Value> call(String... words) {
        return client.call(Value.command(words));
    }

    /** As {@link #call(String...)}, for words that need not be text. */
    public LoopFuture<Value> call(Bytes... words) {
        return client.call(Value.command(words));
    }

    /** Runs commands as one transaction of Redis, on a connection that nothing else uses meanwhile. */
    public LoopFuture<Value> transaction(Duration patience, Value... commands) {
        return client.borrow(patience).flatMap(lease -> {
            lease.connection().call(Value.command("MULTI"));
            List.of(commands).forEach(lease.connection()::call);
            return lease.connection().call(Value.command("EXEC")).addListener(_ -> lease.close());
        });
    }

    /** Waits for the calls that were made, and closes the connections. */
    @Override
    public void close() {
        client.close();
    }
}
