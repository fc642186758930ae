package io.gyre.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Lettuce at its best on one connection: byte arrays, no latency metrics, and no reflective blocking API. By default it
 * makes a system call for each command, so here its flushes are merged, as Gyre's are.
 */
final class LettuceKeys implements Callers.Keys {
    private final RedisAsyncCommands<byte[], byte[]> commands;

    /** With no timeout, Lettuce keeps no timer for each call, which is less than Gyre does. */
    LettuceKeys(String transport, int port, @Nullable Duration timeout) {
        System.setProperty("io.lettuce.core.epoll", Boolean.toString(transport.equals("epoll")));
        System.setProperty("io.lettuce.core.iouring", Boolean.toString(transport.equals("io_uring")));
        ClientResources resources = ClientResources.builder()
                .commandLatencyRecorder(CommandLatencyRecorder.disabled())
                .nettyCustomizer(new MergedFlushes(transport))
                .build();
        RedisClient client = RedisClient.create(resources, RedisURI.create("127.0.0.1", port));
        client.setOptions(ClientOptions.builder()
                .timeoutOptions(timeout == null ? TimeoutOptions.create() : TimeoutOptions.enabled(timeout))
                .build());
        StatefulRedisConnection<byte[], byte[]> connection = client.connect(ByteArrayCodec.INSTANCE);
        commands = connection.async();
    }

    @Override
    public Key set(String name, String text) throws ExecutionException, InterruptedException {
        byte[] key = name.getBytes(UTF_8);
        byte[] value = text.getBytes(UTF_8);
        commands.set(key, value).get();
        return new Key() {
            @Override
            public void get(BiConsumer<Boolean, @Nullable Throwable> listener) {
                var _ = commands.get(key)
                        .whenComplete((reply, cause) -> listener.accept(Arrays.equals(value, reply), cause));
            }

            @Override
            public boolean getAndWait() throws ExecutionException, InterruptedException {
                return Arrays.equals(value, commands.get(key).get());
            }
        };
    }

    private record MergedFlushes(String transport) implements NettyCustomizer {
        @Override
        public void afterChannelInitialized(Channel channel) {
            String type = channel.getClass().getSimpleName();
            if (!type.toLowerCase(Locale.ROOT).startsWith(transport.replace("_", ""))) {
                throw new IllegalStateException("Lettuce chose " + type + " in place of " + transport);
            }
            channel.pipeline().addFirst(new FlushConsolidationHandler(Callers.COUNT, true));
        }
    }
}
