package io.gyre.loop;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.driver.Driver;
import io.gyre.driver.ListeningSocket;
import io.gyre.driver.Network;
import io.gyre.driver.OpenFile;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.internal.Networks;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A network with no sockets, whose drivers count what the loop asks of them and fire the events that a test supplies. */
public final class FakeNetwork implements Network {
    public final List<FakeDriver> drivers = new CopyOnWriteArrayList<>();
    int maxDrivers = Integer.MAX_VALUE;

    public EventLoopGroup.Builder builder() {
        return EventLoopGroup.builder().threads(1).transport(Networks.transport(this));
    }

    FakeDriver driver() {
        return drivers.getFirst();
    }

    @Override
    public String name() {
        return "fake";
    }

    @Override
    public Driver newDriver(SegmentPool pool) throws IOException {
        if (drivers.size() == maxDrivers) {
            throw new IOException("Too many open files");
        }
        FakeDriver driver = new FakeDriver();
        drivers.add(driver);
        return driver;
    }

    @Override
    public StreamSocket openStream(ProtocolFamily family) {
        throw new UnsupportedOperationException();
    }

    @Override
    public ListeningSocket openListening(ProtocolFamily family) {
        throw new UnsupportedOperationException();
    }

    @Override
    public PacketSocket openPacket(ProtocolFamily family) {
        throw new UnsupportedOperationException();
    }

    @Override
    public ProtocolFamily widestFamily() {
        return StandardProtocolFamily.INET;
    }

    public static class FakeDriver implements Driver {
        final AtomicInteger awaits = new AtomicInteger();
        final AtomicInteger sleeps = new AtomicInteger();
        final AtomicInteger wakeUps = new AtomicInteger();
        final AtomicInteger closes = new AtomicInteger();
        final Queue<Runnable> events = new ConcurrentLinkedQueue<>();
        final List<Long> gathers = new CopyOnWriteArrayList<>();
        volatile long lastTimeout;
        volatile boolean canGather = true;
        volatile boolean sleepingForever;
        volatile Error breakdown;
        private final Semaphore signal = new Semaphore(0);

        /** As if a socket had become ready. */
        void fire(Runnable event) {
            events.add(event);
            signal.release();
        }

        void breakDown(Error error) {
            breakdown = error;
            signal.release();
        }

        @Override
        public void start() {}

        @Override
        public boolean await(long timeoutNanos) {
            awaits.incrementAndGet();
            lastTimeout = timeoutNanos;
            if (timeoutNanos > 0 && events.isEmpty() && breakdown == null) {
                sleep(timeoutNanos);
            }
            if (breakdown != null) {
                throw breakdown;
            }
            return !events.isEmpty();
        }

        @Override
        public boolean canGather() {
            return canGather;
        }

        @Override
        public boolean gather(long nanos, int enough) {
            gathers.add(nanos);
            return !events.isEmpty();
        }

        private void sleep(long nanos) {
            sleeps.incrementAndGet();
            sleepingForever = nanos == FOREVER;
            try {
                if (signal.tryAcquire(nanos, TimeUnit.NANOSECONDS)) {
                    signal.drainPermits();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt(); // As a selector does: it returns, and leaves the flag set.
            }
            sleepingForever = false;
        }

        @Override
        public void dispatch() {
            events.remove().run();
        }

        @Override
        public void wakeUp() {
            wakeUps.incrementAndGet();
            signal.release();
        }

        @Override
        public OpenFile openFile(Path path) {
            throw new UnsupportedOperationException();
        }

        @Override
        public long rebuilds() {
            return 3;
        }

        @Override
        public void close() {
            closes.incrementAndGet();
        }
    }
}
