package io.gyre.bench.client;

import io.gyre.bench.server.GyreServer;
import io.gyre.buffer.Bytes;
import io.gyre.examples.kv.KvClient;
import io.gyre.examples.kv.Value;
import java.io.IOException;
import java.time.Duration;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The examples' {@link KvClient} as it is, with one loop and one connection. */
final class GyreKeys implements Callers.Keys {
    private static final Bytes GET = Bytes.of("GET");

    private final KvClient client;

    GyreKeys(String transport, int port, Duration timeout) {
        client = new KvClient(GyreServer.oneLoop(transport).build(), "127.0.0.1", port, 1, timeout);
    }

    @Override
    public Key set(String name, String text) throws IOException, InterruptedException {
        client.call("SET", name, text).sync();
        Bytes key = Bytes.of(name);
        Value value = Value.bulk(text);
        return new Key() {
            @Override
            public void get(BiConsumer<Boolean, @Nullable Throwable> listener) {
                client.call(GET, key)
                        .addListener(call ->
                                listener.accept(call.isSuccess() && value.equals(call.resultNow()), call.cause()));
            }

            @Override
            public boolean getAndWait() throws IOException, InterruptedException {
                return value.equals(client.call(GET, key).sync());
            }
        };
    }
}
