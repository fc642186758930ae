package io.gyre.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ComputeTest {
    @Test
    void runsOnAFewPlatformThreadsThatEndWithTheGroup() throws Exception {
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        try (var group = new FakeNetwork().builder().computeThreads(3).build()) {
            List<LoopFuture<Boolean>> calls = new ArrayList<>();
            while (calls.size() < 2000) {
                calls.add(group.next().compute(() -> threads.add(Thread.currentThread())));
            }
            for (LoopFuture<Boolean> call : calls) {
                call.sync();
            }
        }
        assertThat(threads).hasSizeBetween(1, 3).noneMatch(Thread::isVirtual).noneMatch(Thread::isAlive);
    }

    @Test
    void doesNotWaitForBlockingCalls() throws Exception {
        try (var group = new FakeNetwork().builder().maxBlockingCalls(1).build()) {
            var computed = new CountDownLatch(1);
            LoopFuture<Boolean> blocked = group.next().blocking(() -> {
                computed.await();
                return true;
            });
            assertThat(group.next().compute(() -> 6 * 7).sync()).isEqualTo(42);
            computed.countDown();
            blocked.sync();
        }
    }

    @Test
    void anInterruptNeverReachesTheNextCall() throws Exception {
        try (var group = new FakeNetwork().builder().computeThreads(1).build()) {
            EventLoop loop = group.next();
            for (int round = 0; round < 200; round++) {
                var running = new CountDownLatch(1);
                LoopFuture<Boolean> cancelled = loop.compute(() -> {
                    running.countDown();
                    return true;
                });
                LoopFuture<Boolean> next = loop.compute(Thread::interrupted);
                running.await();
                cancelled.cancel(true);
                assertThat(next.sync()).isFalse();
            }
        }
    }
}
