package io.gyre.transport.kqueue;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Driver;
import io.gyre.transport.posix.Errno;
import io.gyre.transport.posix.PosixSocket;
import io.gyre.transport.posix.Scratch;
import io.gyre.transport.posix.WakeGuard;
import io.gyre.transport.readiness.Poller;
import io.gyre.transport.socket.RawSocket;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A kqueue with {@code EV_CLEAR}, which makes it edge-triggered. Closing a socket takes its filters out. */
final class KqueuePoller implements Poller {
    private static final int MAX_EVENTS = 1024;

    /** The scratch memory has room for two changes or a timeout, and then the events. */
    private static final int EVENTS_INDEX = 2 * Kevent.BYTES;

    /** macOS refuses a timeout whose seconds do not fit an int. */
    private static final long LONGEST_WAIT = TimeUnit.DAYS.toNanos(1);

    /** The change that wakes a queue. The kernel only reads it, so every thread can use the same. */
    private static final MemorySegment TRIGGER = Arena.global().allocate(Kevent.BYTES, Long.BYTES);

    static {
        Kevent.write(
                TRIGGER.asByteBuffer().order(ByteOrder.nativeOrder()), 0, 0, Kevent.USER, 0, Kevent.NOTE_TRIGGER, 0);
    }

    private final Kqueues system;
    private final WakeGuard guard = new WakeGuard();
    private final int queue;
    private @Nullable Scratch scratch;

    KqueuePoller(Kqueues system) throws IOException {
        this.system = system;
        try (Scratch setup = new Scratch(EVENTS_INDEX + Kevent.BYTES)) {
            queue = Errno.check(system.open(setup), "kqueue");
            Kevent.write(setup.memory, 0, 0, Kevent.USER, Kevent.ADD | Kevent.CLEAR | Kevent.RECEIPT, 0, 0);
            int result = apply(setup, 1);
            if (result < 0) {
                system.close(queue);
                Errno.check(result, "kevent");
            }
        }
    }

    @Override
    public void start() {
        scratch = new Scratch(EVENTS_INDEX + MAX_EVENTS * Kevent.BYTES);
    }

    // At once, and not with the next wait: by then the descriptor may be closed, and its number another socket's.
    @Override
    public void register(RawSocket socket, long token, boolean writes) throws IOException {
        int result = change(socket, Kevent.ADD | Kevent.CLEAR, token, writes ? 2 : 1);
        if (result < 0) {
            deregister(socket);
            Errno.check(result, "kevent");
        }
    }

    // A socket that never had a write filter gets ENOENT for it, which is of no concern.
    @Override
    public void deregister(RawSocket socket) {
        change(socket, Kevent.DELETE, 0, 2);
    }

    private int change(RawSocket socket, int flags, long token, int filters) {
        Scratch caller = requireNonNull(scratch);
        int fd = ((PosixSocket) socket).fd();
        Kevent.write(caller.memory, 0, fd, Kevent.READ, flags | Kevent.RECEIPT, 0, token);
        Kevent.write(caller.memory, Kevent.BYTES, fd, Kevent.WRITE, flags | Kevent.RECEIPT, 0, token);
        return apply(caller, filters);
    }

    /** Returns 0 or the first failure. With {@code EV_RECEIPT} each change is answered, and no event is consumed. */
    private int apply(Scratch caller, int changes) {
        int answers = system.kevent(caller, queue, caller.address, changes, caller.address + EVENTS_INDEX, changes, 0);
        for (int i = 0, at = EVENTS_INDEX; i < answers; i++, at += Kevent.BYTES) {
            long error = caller.memory.getLong(at + Kevent.DATA);
            if ((Kevent.flags(caller.memory, at) & Kevent.ERROR) != 0 && error != 0) {
                return (int) -error;
            }
        }
        return Math.min(answers, 0);
    }

    @Override
    public void poll(long timeoutNanos, Sink sink) throws IOException {
        Scratch caller = requireNonNull(scratch);
        long timeout =
                timeoutNanos == Driver.FOREVER ? 0 : caller.timespec(0, Math.clamp(timeoutNanos, 0, LONGEST_WAIT));
        int count = system.kevent(caller, queue, 0, 0, caller.address + EVENTS_INDEX, MAX_EVENTS, timeout);
        if (count < 0 && !Errno.EINTR.is(count)) {
            Errno.check(count, "kevent");
        }
        ByteBuffer events = caller.memory;
        for (int i = 0, at = EVENTS_INDEX; i < count; i++, at += Kevent.BYTES) {
            int filter = events.getShort(at + Kevent.FILTER);
            if (filter != Kevent.USER) {
                sink.ready(events.getLong(at + Kevent.UDATA), readiness(filter, Kevent.flags(events, at)));
            }
        }
    }

    private static int readiness(int filter, int flags) {
        if (filter == Kevent.WRITE) {
            return WRITABLE;
        }
        // EV_EOF comes with the last data, and not again after it.
        return (flags & (Kevent.EOF | Kevent.OOBAND)) == 0 ? READABLE : READABLE | READ_UNTIL_EMPTY;
    }

    @Override
    public void wakeUp() {
        if (guard.enter()) {
            try {
                system.submit(queue, TRIGGER.address(), 1);
            } finally {
                guard.exit();
            }
        }
    }

    @Override
    public void close() {
        if (guard.close()) {
            system.close(queue);
        }
        if (scratch != null) {
            scratch.close();
        }
    }
}
