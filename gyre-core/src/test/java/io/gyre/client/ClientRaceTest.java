package io.gyre.client;

import static io.gyre.client.ClientException.Reason.CLOSED;
import static io.gyre.client.ClientException.Reason.CONNECTION_LOST;
import static io.gyre.client.ClientException.Reason.TIMEOUT;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real loops and real threads. What needs neither is tested in the simulator. */
class ClientRaceTest {
    private static final String HOST = "127.0.0.1";
    private static final Duration PATIENCE = ofSeconds(50);

    private final EventLoopGroup servers = EventLoopGroup.of(1);
    private final EventLoopGroup group = EventLoopGroup.of(2);

    private interface Work {
        void run(int thread) throws Exception;
    }

    @AfterEach
    void stop() {
        group.close();
        servers.close();
    }

    private int serve(Handler<String, String> handler) throws Exception {
        return new ServerBootstrap()
                .group(servers)
                .childPipeline(pipeline -> pipeline.add(Codecs.lines()).handle(handler))
                .bind(HOST, 0)
                .sync()
                .port();
    }

    private static Client.Builder<String, String> lines(EventLoopGroup loops) {
        return Client.builder(loops, pipeline -> pipeline.add(Codecs.lines())).timeout(PATIENCE);
    }

    /** Every other thread is virtual. */
    private static void onThreads(int count, Work work) throws Exception {
        try (var platform = Executors.newCachedThreadPool();
                var virtual = Executors.newVirtualThreadPerTaskExecutor()) {
            List<Future<?>> results = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                int thread = i;
                results.add((i % 2 == 0 ? platform : virtual).submit(() -> {
                    work.run(thread);
                    return null;
                }));
            }
            for (Future<?> result : results) {
                result.get();
            }
        }
    }

    @Test
    void eachThreadsCallsLeaveInOrderWhetherOrNotTheyHadToWait() throws Exception {
        Map<String, Integer> counts = new HashMap<>();
        int port = serve((channel, key) -> channel.write(key + counts.merge(key, 1, Integer::sum)));
        try (var client = lines(group).maxInFlight(64).build(HOST, port)) {
            onThreads(8, thread -> {
                String key = thread + ":";
                for (int done = 0; done < 1000; done += 10) {
                    var calls = IntStream.range(0, 10)
                            .mapToObj(_ -> client.call(key))
                            .toList();
                    for (int i = 0; i < calls.size(); i++) {
                        assertThat(calls.get(i).sync()).isEqualTo(key + (done + i + 1));
                    }
                }
            });
        }
    }

    @Test
    void cancellationsDeadlinesAndLostConnectionsNeverMisplaceAReply() throws Exception {
        Set<String> seen = ConcurrentHashMap.newKeySet();
        AtomicInteger repeats = new AtomicInteger();
        int port = serve((channel, line) -> {
            repeats.addAndGet(seen.add(line) ? 0 : 1);
            channel.write(line);
            if (seen.size() % 300 == 0) {
                channel.abort();
            }
        });
        Queue<String> unsent = new ConcurrentLinkedQueue<>();
        AtomicInteger answered = new AtomicInteger();
        var settings = PoolSettings.of(3).withBackoff(ofMillis(1), ofMillis(2)).withMaxAge(ofMillis(50));
        try (var client = lines(group).maxInFlight(4).pool(settings).build(HOST, port)) {
            onThreads(16, thread -> {
                for (int i = 0; i < 200; i++) {
                    String text = thread + ":" + i;
                    var call = client.call(text, i % 5 == 0 ? Duration.ofNanos(100_000) : PATIENCE);
                    if (i % 7 == 0 && call.cancel(false)) {
                        continue;
                    }
                    try {
                        assertThat(call.sync()).isEqualTo(text);
                        answered.incrementAndGet();
                    } catch (ClientException e) {
                        assertThat(e.reason()).isIn(CONNECTION_LOST, i % 5 == 0 ? TIMEOUT : CONNECTION_LOST);
                        if (!e.mayHaveBeenSent()) {
                            unsent.add(text);
                        }
                    }
                }
            });
        }
        assertThat(answered).hasValueGreaterThan(1000);
        assertThat(repeats).hasValue(0);
        assertThat(unsent).noneMatch(seen::contains);
    }

    @Test
    @SuppressWarnings("ThreadPriorityCheck") // Yielding widens the races, and no assertion depends on it.
    void aLeaseIsExclusiveAndCancellingAWaiterAsItIsServedLosesNothing() throws Exception {
        int port = serve(Channel::write);
        Set<Channel<String>> lent = ConcurrentHashMap.newKeySet();
        AtomicInteger opened = new AtomicInteger();
        try (Pool<Channel<String>> pool = Pool.of(group, PoolSettings.of(2), loop -> {
            opened.incrementAndGet();
            return new Bootstrap()
                    .group(loop)
                    .pipeline(pipeline -> pipeline.add(Codecs.lines()).handle((_, _) -> {}))
                    .connect(HOST, port);
        })) {
            onThreads(8, _ -> {
                for (int i = 0; i < 500; i++) {
                    var borrowing = pool.borrow(PATIENCE);
                    Thread.yield();
                    if (i % 2 == 0 || !borrowing.cancel(false)) {
                        try (var lease = borrowing.sync()) {
                            assertThat(lent.add(lease.connection())).isTrue();
                            Thread.yield();
                            lent.remove(lease.connection());
                        }
                    }
                }
            });
            try (var one = pool.borrow(PATIENCE).sync();
                    var other = pool.borrow(PATIENCE).sync()) {
                assertThat(one.connection()).isNotSameAs(other.connection());
            }
        }
        assertThat(opened).hasValue(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"client", "group", "now"})
    void everyCallThatRacesWithACloseEnds(String what) throws Exception {
        int port = serve(Channel::write);
        for (int round = 0; round < 10; round++) {
            try (var loops = EventLoopGroup.of(2);
                    var client =
                            lines(loops).maxInFlight(2).pool(PoolSettings.of(2)).build(HOST, port)) {
                var replies = new CountDownLatch(5 * round);
                onThreads(7, thread -> {
                    if (thread > 0) {
                        callUntilClosed(client, replies, what.equals("client"));
                        return;
                    }
                    replies.await();
                    switch (what) {
                        case "client" -> client.shutdownGracefully(PATIENCE).sync();
                        case "group" -> loops.shutdownGracefully().sync();
                        default -> loops.shutdownNow();
                    }
                });
            }
        }
    }

    private static void callUntilClosed(Client<String, String> client, CountDownLatch replies, boolean drains)
            throws Exception {
        try {
            while (true) {
                assertThat(client.call("a").sync()).isEqualTo("a");
                replies.countDown();
            }
        } catch (ClientException e) {
            assertThat(e.reason()).as("%s", e).isEqualTo(CLOSED);
            assertThat(drains && e.mayHaveBeenSent()).as("%s", e).isFalse();
        }
    }

    @Test
    void anInterruptCutsACloseShort() throws Exception {
        var received = new CountDownLatch(1);
        var client = lines(group).build(HOST, serve((_, _) -> received.countDown()));
        var call = client.call("never answered");
        received.await();
        Thread.currentThread().interrupt();
        client.close();
        assertThat(Thread.interrupted()).isTrue();
        assertThatThrownBy(call::sync).hasMessageContaining("closed before the reply came");
    }
}
