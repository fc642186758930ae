package io.gyre.loop.internal;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A group's few platform threads for work that keeps a processor busy. They start on demand, and exit when they have
 * been idle for a while or the group ends. A simulated group never starts one. Thread-safe.
 *
 * <p>Work that may also wait has a second pool, which grows with the calls. Its threads are not virtual either, since a
 * loop can need a lock that such work takes, and would then queue behind threads that have no carrier.
 */
final class ComputeThreads {
    private static final long IDLE_SECONDS = 30;

    private final String threadName;
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final ThreadPoolExecutor pool;
    private final BlockingCalls calls;
    private final ThreadPoolExecutor growingPool;
    private final BlockingCalls callsThatMayWait;

    ComputeThreads(String groupName, int count, int maxWaiting, @Nullable Simulator simulator) {
        threadName = groupName.concat("-compute");
        // This queue takes no lock, so a loop that submits never waits for a worker.
        pool = new ThreadPoolExecutor(
                count, count, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedTransferQueue<>(), this::newThread);
        pool.allowCoreThreadTimeOut(true);
        calls = new BlockingCalls(groupName, count, pool, simulator);
        growingPool = new ThreadPoolExecutor(
                0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), this::newThread);
        callsThatMayWait = new BlockingCalls(groupName, maxWaiting, growingPool, simulator);
    }

    BlockingCalls calls() {
        return calls;
    }

    BlockingCalls callsThatMayWait() {
        return callsThatMayWait;
    }

    private Thread newThread(Runnable worker) {
        threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
        Thread thread = Thread.ofPlatform().daemon().name(threadName).unstarted(worker);
        threads.add(thread);
        return thread;
    }

    /** Lets the threads exit. The loops have ended by now, and have interrupted the calls that were running. */
    void stop() {
        pool.shutdown();
        growingPool.shutdown();
    }

    void join(long timeoutNanos) throws InterruptedException {
        long start = System.nanoTime();
        for (Thread thread : threads) {
            TimeUnit.NANOSECONDS.timedJoin(thread, timeoutNanos - (System.nanoTime() - start));
        }
    }
}
