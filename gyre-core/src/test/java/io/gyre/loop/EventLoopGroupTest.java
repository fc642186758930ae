package io.gyre.loop;

import static io.gyre.loop.Conditions.await;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Loops;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Loops on real threads. */
class EventLoopGroupTest {
    private final FakeNetwork network = new FakeNetwork();
    private final List<Object> seen = new CopyOnWriteArrayList<>();

    private static List<String> threadsNamed(String prefix) {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith(prefix))
                .toList();
    }

    @Test
    void aLoopStartsItsThreadAtItsFirstTaskAndCloseLeavesNone() throws Exception {
        try (var group = network.builder().threads(3).name("lazy").build()) {
            assertThat(threadsNamed("lazy")).isEmpty();
            EventLoop loop = group.next();
            assertThat(loop.inEventLoop(Thread.currentThread())).isFalse();
            Thread thread = loop.submit(Thread::currentThread).sync();

            assertThat(threadsNamed("lazy")).containsExactlyInAnyOrder("lazy-0", "lazy-watchdog");
            assertThat(loop.inEventLoop(thread) && !thread.isDaemon()).isTrue();
            assertThat(loop.parent()).isSameAs(group);
        }
        assertThat(threadsNamed("lazy")).isEmpty();
        assertThat(network.drivers).allMatch(driver -> driver.closes.get() == 1);
    }

    @Test
    void byDefaultThereAreTwoLoopsForEachProcessor() {
        try (var group = EventLoopGroup.builder().build()) {
            assertThat(group).hasSize(2 * Runtime.getRuntime().availableProcessors());
            var loops = group.iterator();
            loops.next();
            assertThatThrownBy(loops::remove).isInstanceOf(UnsupportedOperationException.class);
        }
    }

    @Test
    void aThreadThatFailsToStartRejectsTheTaskAndIsTriedAgain() throws Exception {
        var failing = new AtomicBoolean(true);
        var builder = network.builder().threadFactory(run -> {
            if (failing.getAndSet(false)) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            return new Thread(run);
        });
        try (var group = builder.build()) {
            assertThatThrownBy(() -> group.execute(() -> seen.add("rejected")))
                    .isInstanceOf(RejectedExecutionException.class)
                    .hasMessageContaining("unable to create native thread");
            group.submit(() -> seen.add("second")).sync();

            assertThat(seen).containsExactly("second");
        }
    }

    @Test
    void ifOneLoopCannotBeBuiltTheOthersAreClosed() {
        network.maxDrivers = 2;

        assertThatThrownBy(network.builder().threads(4)::build)
                .isInstanceOf(UncheckedIOException.class)
                .hasMessage("could not build loop 3 of 4: Too many open files");
        assertThat(network.drivers).hasSize(2).allMatch(driver -> driver.closes.get() == 1);
    }

    @Test
    void aGroupMovesOnFromATransportThatAutoPickedButNotFromANamedOne() throws Exception {
        Transport first = Transport.auto();
        assumeFalse(first.name().equals("nio"), "there is nothing after NIO");
        try (var group = failingAtTheSecondLoop(first).build()) {
            assertThat(group.transport().name()).isNotEqualTo(first.name());
            assertThat(group.transport().passedOver()).contains(new Transport.Status(first.name(), false, "no memory"));
            assertThat(group.submit(() -> "served").sync()).isEqualTo("served");
        }
        assertThatThrownBy(failingAtTheSecondLoop(Transport.named(first.name()))::build)
                .hasRootCauseMessage("no memory");
    }

    private static EventLoopGroup.Builder failingAtTheSecondLoop(Transport transport) {
        var loops = new AtomicInteger();
        return EventLoopGroup.builder().threads(2).transport(transport).taskQueues(() -> {
            if (loops.incrementAndGet() == 2) {
                throw new UncheckedIOException(new IOException("no memory"));
            }
            return new ConcurrentLinkedQueue<>();
        });
    }

    @Test
    void anExecutorsThreadIsALoopOnlyWhileItRunsOne() throws Exception {
        try (var executor = Executors.newSingleThreadExecutor()) {
            EventLoop loop;
            try (var group = network.builder().executor(executor).build()) {
                loop = group.next();
                assertThat(loop.submit(() -> loop.inEventLoop()).sync()).isTrue();
            }
            assertThat(executor.submit(() -> loop.inEventLoop() || EventLoop.current() != null)
                            .get())
                    .isFalse();
        }
        try (var group = network.builder().executor(Runnable::run).build()) {
            assertThatThrownBy(() -> group.execute(() -> {})).hasMessageContaining("on the caller's thread");
        }
    }

    @Test
    void aWrapperSurroundsTheWholeRun() {
        var builder = Loops.wrapRuns(network.builder().name("wrapped"), (loop, body) -> {
            seen.add(loop.name());
            body.run();
            seen.add("after");
        });
        try (var group = builder.build()) {
            group.execute(() -> seen.add("task"));
        }
        assertThat(seen).containsExactly("wrapped-0", "task", "after");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void tasksFromEachThreadRunInOrder(boolean ownQueue) throws Exception {
        var builder = ownQueue ? network.builder().taskQueues(ConcurrentLinkedQueue::new) : network.builder();
        int[] next = new int[4];
        try (var group = builder.build();
                var producers = Executors.newFixedThreadPool(next.length)) {
            IntStream.range(0, next.length)
                    .forEach(producer -> producers.execute(() -> {
                        IntStream.range(0, 20_000)
                                .forEach(i -> group.execute(() -> next[producer] += next[producer] == i ? 1 : 0));
                    }));
        }
        assertThat(next).containsOnly(20_000);
    }

    @Test
    void submittingWakesALoopOnlyIfItSleeps() throws Exception {
        try (var group = network.builder().build()) {
            group.execute(() -> {});
            await(() -> network.driver().sleepingForever && group.next().stats().tasksRun() == 1);
            int before = network.driver().wakeUps.get();

            group.next().executeLazily(() -> seen.add("lazy"));
            assertThat(network.driver().wakeUps).hasValue(before);
            var release = new CountDownLatch(1);
            group.execute(() -> await(release));
            for (int i = 0; i < 100; i++) {
                group.execute(() -> {});
            }
            assertThat(network.driver().wakeUps).hasValue(before + 1);

            release.countDown();
            group.submit(() -> seen.add("last")).sync();
            assertThat(seen).containsExactly("lazy", "last");
        }
    }

    @Test
    void aTaskThatThrowsOrInterruptsNeitherKillsTheLoopNorMakesItSpin() throws Exception {
        try (var log = new LogCapture();
                var group = network.builder().build()) {
            group.execute(() -> {
                Thread.currentThread().interrupt();
                throw new StackOverflowError();
            });
            Thread thread = group.submit(Thread::currentThread).sync();
            thread.interrupt();
            group.schedule(() -> {}, ofMillis(30)).get();

            assertThat(network.driver().awaits).hasValueLessThan(20);
            assertThat(log.messages()).anyMatch(message -> message.endsWith("a task threw"));
        }
    }

    @Test
    void everyTaskRunsOnceOrIsRejectedDuringShutdown() throws Exception {
        try (var producers = Executors.newFixedThreadPool(3)) {
            for (int round = 0; round < 2000; round++) {
                var group = new FakeNetwork().builder().watchdog(ZERO).build();
                var ran = new AtomicInteger();
                Runnable task = ran::incrementAndGet;
                List<Future<Integer>> counts = new ArrayList<>();
                for (int i = 0; i < 3; i++) {
                    counts.add(producers.submit(() -> submitUntilRejected(group, task)));
                }
                if (round % 10 > 0) {
                    group.submit(() -> {}).sync();
                }
                group.close();
                int accepted = 0;
                for (Future<Integer> count : counts) {
                    accepted += count.get();
                }
                assertThat(ran).hasValue(accepted);
            }
        }
    }

    private static int submitUntilRejected(EventLoopGroup group, Runnable task) {
        int accepted = 0;
        try {
            for (; accepted < 1000; accepted++) {
                group.execute(task);
            }
            return accepted;
        } catch (RejectedExecutionException e) {
            return accepted;
        }
    }

    @Test
    void theBoundRejectsUsersTasksButNeverGyresOwn() {
        var sim = new Stepper(builder -> builder.maxPendingTasks(2));
        sim.loop.execute(() -> seen.add(1));
        sim.loop.execute(() -> seen.add(2));

        assertThatThrownBy(() -> sim.loop.execute(() -> seen.add("over"))).hasMessageContaining("maxPendingTasks");
        assertThat(sim.core.post(() -> seen.add(3))).isTrue();
        sim.settle();
        sim.onLoop(() -> seen.add(4));
        assertThat(seen).containsExactly(1, 2, 3, 4);
    }

    @Test
    void aRejectionHandlerGetsTheTaskAndCanCancelIt() {
        var sim = new Stepper(
                builder -> builder.maxPendingTasks(1).rejectionHandler((task, _) -> ((Future<?>) task).cancel(false)));
        sim.loop.execute(() -> {});

        assertThat(sim.loop.submit(() -> "dropped").isCancelled()).isTrue();
    }

    @Test
    void aSpinningLoopNeverSleepsAndNeedsNoWaking() throws Exception {
        try (var group = network.builder().waitStrategy(WaitStrategy.spin()).build()) {
            group.schedule(() -> {}, ofMillis(5)).get();
            group.submit(() -> {}).sync();
        }
        assertThat(network.driver().sleeps).hasValue(0);
        assertThat(network.driver().wakeUps).hasValue(0);
    }

    @Test
    void aLoopThatSpinsForAWhileThenSleeps() {
        WaitStrategy strategy = WaitStrategy.spinThenBlock(ofMillis(2));
        assertThat(strategy.shouldSpin(1_999_999)).isTrue();
        assertThat(strategy.shouldSpin(2_000_000) || WaitStrategy.block().shouldSpin(0))
                .isFalse();
        try (var group = network.builder().waitStrategy(strategy).build()) {
            group.execute(() -> {});
            await(() -> network.driver().sleepingForever);
        }
    }

    @Test
    void invokesAllAndAny() throws Exception {
        Callable<String> failing = () -> {
            throw new IllegalStateException("boom");
        };
        try (var group = network.builder().threads(2).build()) {
            assertThat(group.invokeAll(List.of(() -> "a", failing)))
                    .extracting(Future::state)
                    .containsExactly(Future.State.SUCCESS, Future.State.FAILED);
            assertThat(group.invokeAny(List.of(failing, () -> "b"))).isEqualTo("b");
            assertThatThrownBy(() -> group.invokeAny(List.of(failing, failing))).hasRootCauseMessage("boom");

            EventLoop held = group.next();
            var release = new CountDownLatch(1);
            held.execute(() -> await(release));
            assertThat(held.invokeAll(List.of(failing), 1, MILLISECONDS)).allMatch(Future::isCancelled);
            assertThatThrownBy(() -> held.invokeAny(List.of(failing), 1, MILLISECONDS))
                    .isInstanceOf(TimeoutException.class);
            release.countDown();
        }
    }

    @Test
    void aTimeoutOutlivesItsLoop() {
        var group = network.builder().build();
        Promise<String> promise = group.next().newPromise();
        group.close();

        assertThatThrownBy(promise.orTimeout(ofMillis(1))::sync).hasCauseInstanceOf(TimeoutException.class);
    }

    @Test
    void anInterruptHurriesCloseAndStaysSet() throws Exception {
        var group = network.builder().build();
        var member = new FakeMember(LoopCore.of(group.next()));
        member.onAbort = member::leave;
        group.submit(member::join).sync();
        Thread.currentThread().interrupt();
        group.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(member.calls).containsExactly("shutdown", "abort");
    }

    @Test
    void whenAThreadsLoopDiesItsPlainTasksStillRunAndTheOthersServe() throws Exception {
        var fatal = new InternalError("poll");
        try (var log = new LogCapture();
                var group = network.builder().threads(4).build()) {
            EventLoop doomed = group.next();
            var queued = new CompletableFuture<LoopFuture<?>>();
            doomed.submit(() -> {}).sync();
            network.driver().fire(() -> {
                doomed.execute(() -> seen.add("plain"));
                queued.complete(doomed.submit(() -> seen.add("submitted")));
                throw fatal;
            });

            assertThatThrownBy(doomed.terminationFuture()::sync).isSameAs(fatal);
            assertThat(queued.get().cause()).isSameAs(fatal);
            assertThat(seen).containsExactly("plain");
            assertThat(log.messages()).contains(doomed + ": the loop has died");
            for (int i = 0; i < 20; i++) {
                assertThat(group.submit(EventLoop::current).sync()).isNotSameAs(doomed);
            }
        }
    }

    @Test
    void badSettingsAreNamed() {
        var builder = network.builder();
        assertThatThrownBy(() -> builder.threads(0)).hasMessage("the number of threads must be positive, not 0");
        assertThatThrownBy(() -> builder.ioRatio(101)).hasMessage("ioRatio must be from 1 to 100, not 101");
        assertThatThrownBy(() -> builder.ioRatio(0)).hasMessageContaining("ioRatio");
        assertThatThrownBy(() -> builder.maxBufferBytes(-1)).hasMessageContaining("maxBufferBytes");
        assertThatThrownBy(() -> builder.watchdog(ofMillis(-1))).hasMessageContaining("must not be negative");
        assertThatThrownBy(() -> builder.coalesceReads(ofMillis(-1))).hasMessageContaining("must not be negative");
        assertThatThrownBy(() -> builder.coalesceReads(ofMillis(1)))
                .hasMessage("coalesceReads must be at most PT0.0005S, not PT0.001S");
        assertThatThrownBy(builder.taskQueues(() -> new ArrayBlockingQueue<>(8))::build)
                .hasMessageContaining("must be unbounded");
    }
}
