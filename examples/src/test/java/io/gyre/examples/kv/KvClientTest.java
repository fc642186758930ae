package io.gyre.examples.kv;

import static io.gyre.examples.common.Servers.HOST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.client.ClientException;
import io.gyre.examples.common.Servers;
import io.gyre.examples.common.Tools;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KvClientTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final EventLoopGroup group = EventLoopGroup.of(2);
    private Process redis;

    @TempDir
    Path directory;

    @AfterEach
    void stop() throws InterruptedException {
        group.close();
        killRedis();
    }

    private void killRedis() throws InterruptedException {
        if (redis != null) {
            redis.destroyForcibly().waitFor();
        }
    }

    private int startRedis() throws IOException {
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
            port = free.getLocalPort();
        }
        startRedis(port);
        return port;
    }

    private void startRedis(int port) throws IOException {
        redis = Tools.start(List.of(
                "redis-server", "--bind", HOST, "--port", "" + port, "--save", "", "--dir", directory.toString()));
        assertThat(redis.inputReader().lines().anyMatch(line -> line.contains("Ready to accept connections")))
                .as("redis-server has started")
                .isTrue();
    }

    private KvClient open(int port) {
        return new KvClient(group, HOST, port, 1, TIMEOUT);
    }

    /** Each thread counts a key of its own, so a reply that is misplaced, lost or repeated shows. */
    private static void countFromManyThreads(KvClient client) throws Exception {
        List<Callable<Boolean>> callers = IntStream.range(0, 8)
                .<Callable<Boolean>>mapToObj(caller -> () -> count(client, "key" + caller, caller * 10_000L))
                .toList();
        try (var threads = Executors.newFixedThreadPool(callers.size())) {
            for (Future<Boolean> caller : threads.invokeAll(callers)) {
                assertThat(caller.get()).isTrue();
            }
        }
    }

    private static boolean count(KvClient client, String key, long from) throws Exception {
        LoopFuture<Value> set = client.call("SET", key, Long.toString(from));
        List<LoopFuture<Value>> calls = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            calls.add(client.call("INCR", key));
        }
        for (int i = 0; i < calls.size(); i++) {
            assertThat(calls.get(i).sync()).isEqualTo(new Value.Int(from + i + 1));
        }
        return set.sync().equals(new Value.Status("OK"));
    }

    @Test
    void manyThreadsShareAConnectionToRedis() throws Exception {
        try (var client = open(startRedis())) {
            countFromManyThreads(client);
            assertThat(client.call("MGET", "key0", "absent").sync())
                    .isEqualTo(new Value.Array(List.of(Value.bulk("1000"), new Value.Nil())));
            Bytes binary = Bytes.copyOf(new byte[] {0, '\r', '\n', -1});
            assertThat(client.call(Bytes.of("ECHO"), binary).sync()).isEqualTo(new Value.Bulk(binary));
            assertThat(client.call("NONSENSE").sync()).isInstanceOf(Value.Failure.class);
        }
    }

    @Test
    void manyThreadsShareAConnectionToTheExampleServer() throws Exception {
        try (var client = open(Servers.start(group, new KvServer()::serve))) {
            countFromManyThreads(client);
        }
    }

    @Test
    void requestsFarBeyondTheWriteLimitWaitTheirTurn() throws Exception {
        try (var client = open(Servers.start(group, new KvServer()::serve))) {
            String value = "x".repeat(900_000);
            List<LoopFuture<Value>> calls = IntStream.range(0, 80)
                    .mapToObj(_ -> client.call("SET", "big", value))
                    .toList();
            for (LoopFuture<Value> call : calls) {
                assertThat(call.sync()).isEqualTo(new Value.Status("OK"));
            }
            assertThat(client.call("GET", "big").sync()).isEqualTo(Value.bulk(value));
        }
    }

    @Test
    void otherCallsStayOutOfATransaction() throws Exception {
        try (var client = open(startRedis())) {
            Value increment = Value.command("INCR", "count");
            LoopFuture<Value> both = client.transaction(TIMEOUT, increment, increment);
            LoopFuture<Value> other = client.call("INCR", "other");
            assertThat(both.sync()).isEqualTo(new Value.Array(List.of(new Value.Int(1), new Value.Int(2))));
            assertThat(other.sync()).isEqualTo(new Value.Int(1));
        }
    }

    @Test
    void aCallInFlightFailsWhenRedisDiesAndALaterOneWaitsForItsReturn() throws Exception {
        int port = startRedis();
        try (var client = open(port)) {
            assertThat(client.call("INCR", "count").sync()).isEqualTo(new Value.Int(1));
            LoopFuture<Value> inFlight = client.call("BLPOP", "empty", "0");
            try (var observer = open(port)) {
                Value.Bulk clients;
                do {
                    clients = (Value.Bulk) observer.call("INFO", "clients").sync();
                } while (!clients.bytes().toString(UTF_8).contains("\nblocked_clients:1"));
            }
            killRedis();
            assertThatThrownBy(inFlight::sync).hasMessageContaining("may have been sent");
            LoopFuture<Value> later = client.call("INCR", "count");
            startRedis(port);
            assertThat(later.sync()).isEqualTo(new Value.Int(1));
        }
    }

    @Test
    void virtualThreadsOnAPoolGetTheirOwnRepliesThroughRestartsOfRedis() throws Exception {
        int port = startRedis();
        var replies = new Semaphore(0);
        var stop = new AtomicBoolean();
        try (var client = new KvClient(group, HOST, port, 4, TIMEOUT);
                var threads = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<Integer>> callers = IntStream.range(0, 32)
                    .mapToObj(caller -> threads.submit(() -> echoUntil(stop, client, caller, replies)))
                    .toList();
            try {
                for (int restart = 0; restart < 2; restart++) {
                    replies.acquire(500);
                    killRedis();
                    replies.drainPermits();
                    startRedis(port);
                }
                replies.acquire(500);
            } finally {
                stop.set(true);
            }
            for (Future<Integer> failures : callers) {
                assertThat(failures.get())
                        .as("at most one for each connection that was lost")
                        .isLessThanOrEqualTo(8);
            }
        }
    }

    /** Returns how many calls failed. */
    private static int echoUntil(AtomicBoolean stop, KvClient client, int caller, Semaphore replies) throws Exception {
        int failures = 0;
        for (int i = 0; !stop.get(); i++) {
            String text = caller + ":" + i;
            try {
                assertThat(client.call("ECHO", text).sync()).isEqualTo(Value.bulk(text));
                replies.release();
            } catch (ClientException e) {
                assertThat(e.reason()).isEqualTo(ClientException.Reason.CONNECTION_LOST);
                failures++;
            }
        }
        return failures;
    }
}
