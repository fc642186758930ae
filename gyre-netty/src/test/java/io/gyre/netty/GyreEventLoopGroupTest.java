package io.gyre.netty;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.Transport;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.ScheduledFuture;
import io.netty.util.internal.ThreadExecutorMap;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GyreEventLoopGroupTest {
    @AutoClose
    private final GyreEventLoopGroup group = new GyreEventLoopGroup(1);

    private final GyreEventLoop loop = group.next();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void allocatorCachesWorkAndAreFreed(boolean plainThreads) throws Exception {
        var builder = EventLoopGroup.builder().threads(1);
        var allocator = new PooledByteBufAllocator(false, 1, 0, 8192, 4, 16, 16, false);
        var removed = new CompletableFuture<String>();
        var local = new FastThreadLocal<String>() {
            @Override
            protected void onRemoval(String value) {
                removed.complete(value);
            }
        };
        try (var own = plainThreads ? new GyreEventLoopGroup(builder, Thread::new) : new GyreEventLoopGroup(builder)) {
            own.submit(() -> {
                        local.set("kept");
                        allocator.heapBuffer(64).release();
                    })
                    .sync();
            // A buffer that the thread's cache keeps has not gone back to the arena.
            assertThat(allocator.metric().heapArenas().getFirst().numActiveAllocations())
                    .isOne();
        }
        assertThat(removed.get(Rig.PATIENCE_SECONDS, SECONDS)).isEqualTo("kept");
    }

    /** The allocator has no way to ask whether it keeps a cache, so this checks its two conditions. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @DisabledIfSystemProperty(
            named = "gyre.test.netty",
            matches = "4.2.0.Final",
            disabledReason = "it lacks the first method")
    void theAdaptiveAllocatorsConditionsHold(boolean plainThreads) throws Exception {
        var builder = EventLoopGroup.builder().threads(1);
        try (var own = plainThreads ? new GyreEventLoopGroup(builder, Thread::new) : new GyreEventLoopGroup(builder)) {
            own.submit(() -> {
                        assertThat(FastThreadLocalThread.currentThreadWillCleanupFastThreadLocals())
                                .isTrue();
                        assertThat(ThreadExecutorMap.currentExecutor()).isSameAs(own.next());
                    })
                    .sync();
        }
    }

    @Test
    void nativeCodeRunsOnTheSameLoops() throws Exception {
        try (Rig rig = new Rig(Transport.auto())) {
            var server = new ServerBootstrap()
                    .group(rig.group.gyre())
                    .childPipeline(pipeline -> pipeline.add(Codecs.lines()).handle((channel, line) -> {
                        GyreEventLoop here = rig.group.loop(EventLoop.current());
                        channel.write(line + " " + (here.inEventLoop() && here == ThreadExecutorMap.currentExecutor()));
                        channel.close();
                    }))
                    .bind(Rig.ANY_PORT)
                    .sync();
            Socket peer = rig.connect(server.localAddress());
            peer.getOutputStream().write("shared\n".getBytes(StandardCharsets.UTF_8));
            assertThat(peer.getInputStream()).hasContent("shared true\n");
        }
    }

    @Test
    void threadsHaveTheirLoopsNames() throws Exception {
        Thread thread = loop.submit(Thread::currentThread).get();
        assertThat(thread.getName()).isEqualTo(loop.gyre().name());
        assertThat(loop.inEventLoop(thread)).isTrue();
        assertThat(loop.inEventLoop()).isFalse();
        assertThat(group).containsExactly(loop);
    }

    @Test
    void aFactorysThreadGetsItsLoopsNameUnlessItHasOne() throws Exception {
        try (var unnamed = new GyreEventLoopGroup(EventLoopGroup.builder().threads(1), Thread::new);
                var named =
                        new GyreEventLoopGroup(EventLoopGroup.builder().threads(1), run -> new Thread(run, "mine"))) {
            assertThat(unnamed.submit(Thread::currentThread).get().getName())
                    .isEqualTo(unnamed.next().gyre().name());
            assertThat(named.submit(Thread::currentThread).get().getName()).isEqualTo("mine");
        }
    }

    @Test
    void tasksShareOneQueueWithNativeOnesAndAreNeverRunInPlace() throws Exception {
        List<Integer> order = new ArrayList<>();
        loop.submit(() -> {
                    loop.execute(() -> order.add(2));
                    loop.gyre().execute(() -> order.add(3));
                    loop.execute(() -> order.add(4));
                    order.add(1);
                })
                .sync();
        assertThat(loop.submit(() -> List.copyOf(order)).get()).containsExactly(1, 2, 3, 4);
    }

    @Test
    void theBoundOnTasksNeverRefusesNettys() throws Exception {
        try (var bounded =
                new GyreEventLoopGroup(EventLoopGroup.builder().threads(1).maxPendingTasks(1))) {
            AtomicInteger ran = new AtomicInteger();
            bounded.submit(() -> {
                        for (int i = 0; i < 100; i++) {
                            bounded.execute(ran::incrementAndGet);
                        }
                    })
                    .sync();
            assertThat(bounded.submit(ran::get).get()).isEqualTo(100);
        }
    }

    @Test
    void timersGiveTheirResultOrFailure() throws Exception {
        long start = System.nanoTime();
        assertThat(loop.schedule(System::nanoTime, 5, MILLISECONDS).get() - start)
                .isGreaterThanOrEqualTo(MILLISECONDS.toNanos(5));

        AtomicInteger runs = new AtomicInteger();
        Runnable failsThirdTime = () -> assertThat(runs.incrementAndGet()).isLessThan(3);
        assertThat(loop.scheduleAtFixedRate(failsThirdTime, 0, 1, MILLISECONDS)
                        .await()
                        .cause())
                .isInstanceOf(AssertionError.class);
        loop.schedule(() -> {}, 5, MILLISECONDS).sync();
        assertThat(runs).hasValue(3);
        assertThatIllegalArgumentException().isThrownBy(() -> loop.scheduleWithFixedDelay(() -> {}, 0, 0, SECONDS));
    }

    @Test
    void aCancelledTimerLeavesTheWheel() throws Exception {
        ScheduledFuture<?> timer = loop.scheduleWithFixedDelay(() -> {}, Long.MAX_VALUE, 1, HOURS);
        Rig.await(() -> loop.gyre().stats().pendingTimers() == 1);
        assertThat(timer.cancel(false)).isTrue();
        Rig.await(() -> loop.submit(() -> loop.gyre().stats().pendingTimers()).get() == 0);
    }

    @Test
    void shuttingDownCancelsTimersAndRefusesWork() throws Exception {
        ScheduledFuture<?> timer = loop.schedule(() -> {}, 1, HOURS);
        group.shutdownGracefully(0, 15, SECONDS).sync();
        assertThat(timer.isCancelled()).isTrue();
        assertThat(loop.terminationFuture().isSuccess()).isTrue();
        assertThat(group.gyre().isTerminated()).isTrue();
        assertThatThrownBy(() -> loop.execute(() -> {})).isInstanceOf(RejectedExecutionException.class);
        assertThatThrownBy(() -> loop.schedule(() -> {}, 0, SECONDS)).isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void nettysOwnChannelsAreRefused() throws Exception {
        var channel = new NioSocketChannel();
        assertThat(group.register(channel).await().cause()).hasMessageContaining("incompatible event loop");
        channel.unsafe().closeForcibly();
    }
}
