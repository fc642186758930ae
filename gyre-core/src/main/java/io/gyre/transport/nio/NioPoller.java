package io.gyre.transport.nio;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Driver;
import io.gyre.transport.internal.Interrupts;
import io.gyre.transport.readiness.Poller;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.RawSocket;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.SelectorProvider;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A JDK selector, which is level-triggered. One that spins or throws is replaced, and its channels move over. */
final class NioPoller implements Poller, Consumer<SelectionKey> {
    private static final long NANOS_PER_MILLI = 1_000_000;

    /** When this many selectors in a row throw, another will not help. */
    private static final int MAX_FAILURES = 16;

    private static final int READ_OPS = SelectionKey.OP_READ | SelectionKey.OP_ACCEPT;
    private static final int WRITE_OPS = SelectionKey.OP_WRITE | SelectionKey.OP_CONNECT;

    private final SelectorProvider provider;
    private final int rebuildThreshold;
    private final AtomicBoolean woken = new AtomicBoolean();

    private volatile Selector selector;
    private volatile long rebuilds;
    private @Nullable Sink sink;
    private int prematureReturns;
    private int failures;

    NioPoller(SelectorProvider provider, int rebuildThreshold) throws IOException {
        this.provider = provider;
        this.rebuildThreshold = rebuildThreshold;
        selector = provider.openSelector();
    }

    /** An interrupt would make every select return at once, and would close a file channel. */
    static void clearInterrupt() {
        Interrupts.clear();
    }

    @Override
    public void start() {}

    @Override
    public void register(RawSocket raw, long token, boolean writes) throws IOException {
        NioSocket socket = (NioSocket) raw;
        socket.token = token;
        socket.key = socket.channel.register(selector, 0, socket);
    }

    @Override
    public void interest(RawSocket raw, int events) {
        NioSocket socket = (NioSocket) raw;
        int ops = ((events & READABLE) == 0 ? 0 : READ_OPS)
                | ((events & WRITABLE) == 0 ? 0 : SelectionKey.OP_WRITE)
                | ((events & CONNECTING) == 0 ? 0 : SelectionKey.OP_CONNECT);
        SelectionKey key = requireNonNull(socket.key);
        // The JDK closes a channel whose connect has failed.
        if (key.isValid()) {
            key.interestOps(ops & socket.channel.validOps());
        }
    }

    @Override
    public void deregister(RawSocket raw) {
        NioSocket socket = (NioSocket) raw;
        requireNonNull(socket.key).cancel();
        socket.key = null;
    }

    @Override
    public void poll(long timeoutNanos, Sink to) throws IOException {
        sink = to;
        boolean premature;
        try {
            premature = select(timeoutNanos);
            failures = 0;
        } catch (IOException e) {
            recoverFrom(e);
            return;
        }
        if (premature && rebuildThreshold > 0 && ++prematureReturns >= rebuildThreshold) {
            try {
                rebuild("returned early with nothing " + rebuildThreshold + " times in a row");
            } catch (IOException e) {
                // Descriptors are short. A selector that spins still works, so keep it for another round.
            }
        }
    }

    /** Returns whether a wait ended for no reason. */
    private boolean select(long timeoutNanos) throws IOException {
        clearInterrupt();
        boolean timed = timeoutNanos > 0 && timeoutNanos != Driver.FOREVER;
        long began = timed ? System.nanoTime() : 0;
        int count = timeoutNanos <= 0
                ? selector.selectNow(this)
                : selector.select(this, timed ? Math.ceilDiv(timeoutNanos, NANOS_PER_MILLI) : 0);
        boolean wasWoken = woken.get() && woken.getAndSet(false);
        if (count == 0 && (timeoutNanos <= 0 || wasWoken || Interrupts.clear())) {
            // This says nothing about the selector's health.
            return false;
        }
        if (count > 0 || (timed && System.nanoTime() - began >= timeoutNanos)) {
            prematureReturns = 0;
            return false;
        }
        return true;
    }

    @Override
    public void accept(SelectionKey key) {
        int ops = key.isValid() ? key.readyOps() : 0;
        int events = ((ops & READ_OPS) == 0 ? 0 : READABLE) | ((ops & WRITE_OPS) == 0 ? 0 : WRITABLE);
        requireNonNull(sink).ready(((NioSocket) key.attachment()).token, events);
    }

    private void recoverFrom(IOException failure) throws IOException {
        if (++failures >= MAX_FAILURES) {
            String reason = failure.getMessage() + ", on " + MAX_FAILURES + " selectors in a row";
            throw new IOException(Failures.message("select", null, reason), failure);
        }
        try {
            rebuild("threw " + failure);
        } catch (IOException e) {
            e.addSuppressed(failure);
            throw e;
        }
    }

    private void rebuild(String why) throws IOException {
        prematureReturns = 0;
        Selector old = selector;
        Selector fresh = provider.openSelector();
        for (SelectionKey key : old.keys()) {
            NioSocket socket = (NioSocket) key.attachment();
            try {
                socket.key = socket.channel.register(fresh, key.interestOps(), socket);
            } catch (CancelledKeyException | ClosedChannelException e) {
                // It has been closed or detached, and closing the old selector lets go of it.
            }
        }
        // A wake-up that went to the old selector is not lost, as this poll is about to return.
        selector = fresh;
        close(old);
        long count = rebuilds + 1;
        rebuilds = count;
        if (Long.bitCount(count) == 1) {
            System.getLogger("io.gyre.transport")
                    .log(Level.WARNING, "Replaced a selector that " + why + " (replacement " + count + ")");
        }
    }

    @Override
    public void wakeUp() {
        woken.set(true);
        selector.wakeup();
    }

    @Override
    public long rebuilds() {
        return rebuilds;
    }

    @Override
    public void close() {
        close(selector);
    }

    private static void close(Selector selector) {
        try {
            selector.close();
        } catch (IOException e) {
            // Its descriptors are gone whatever close says.
        }
    }
}
