package io.gyre.transport.epoll;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Driver;
import io.gyre.transport.posix.Abi;
import io.gyre.transport.posix.Errno;
import io.gyre.transport.posix.EventFd;
import io.gyre.transport.posix.Libc;
import io.gyre.transport.posix.PosixSocket;
import io.gyre.transport.posix.Scratch;
import io.gyre.transport.posix.StructField;
import io.gyre.transport.readiness.Poller;
import io.gyre.transport.socket.RawSocket;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Edge-triggered epoll. A socket is registered once for everything, so a pause or a full send buffer costs no system
 * call, and closing it takes it out.
 */
final class EpollPoller implements Poller {
    private static final int MAX_EVENTS = 1024;
    private static final int NO_FD = -1;

    /** The token of the eventfd and the timerfd. Each write or expiry is a new edge, so neither is ever read. */
    private static final long OWN = -1;

    private static final int EVENT_BYTES = Abi.SIZEOF_EPOLL_EVENT.value;
    private static final int MASK = StructField.EPOLL_EVENTS.offset;
    private static final int TOKEN = StructField.EPOLL_DATA.offset;

    /** The scratch memory has room for one argument, and then the events. */
    private static final int EVENTS_INDEX = 64;

    private static final int IN = Abi.EPOLLIN.value;
    private static final int OUT = Abi.EPOLLOUT.value;
    private static final int BROKEN = Abi.EPOLLERR.value | Abi.EPOLLHUP.value;
    private static final int END_OR_MARK = Abi.EPOLLRDHUP.value | Abi.EPOLLPRI.value;

    private final EventFd wakeUps = new EventFd();
    private int epoll = NO_FD;

    /** Only where there is no {@code epoll_pwait2}, as {@code epoll_wait} counts in milliseconds. */
    private int timer = NO_FD;

    private boolean timerArmed;
    private int formerSlack;
    private @Nullable Scratch scratch;

    EpollPoller(boolean tryPwait2) throws IOException {
        try (Scratch setup = new Scratch(EVENTS_INDEX + EVENT_BYTES)) {
            epoll = Errno.check(setup.call(Libc.EPOLL_CREATE1, Abi.EPOLL_CLOEXEC.value, 0, 0), "epoll_create1");
            if (!tryPwait2 || pwait2(setup, 1, 0) < 0) {
                int created = setup.call(Libc.TIMERFD_CREATE, Abi.CLOCK_MONOTONIC.value, Abi.TFD_CLOEXEC.value, 0);
                timer = Errno.check(created, "timerfd_create");
                add(setup, timer, IN, OWN);
            }
            add(setup, wakeUps.fd(), IN, OWN);
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    @Override
    public void start() {
        scratch = new Scratch(EVENTS_INDEX + MAX_EVENTS * EVENT_BYTES);
        // By default Linux lets this thread's timeouts run 50 microseconds over.
        formerSlack = scratch.call(Libc.PRCTL, Abi.PR_GET_TIMERSLACK.value, 0, 0);
        if (formerSlack > 0) {
            Scratch.callAndForget(Libc.PRCTL, Abi.PR_SET_TIMERSLACK.value, 1, 0);
        }
    }

    @Override
    public void register(RawSocket socket, long token, boolean writes) throws IOException {
        add(requireNonNull(scratch), ((PosixSocket) socket).fd(), IN | END_OR_MARK | (writes ? OUT : 0), token);
    }

    private void add(Scratch caller, int fd, int mask, long token) throws IOException {
        caller.memory.putInt(MASK, mask | Abi.EPOLLET.value).putLong(TOKEN, token);
        Errno.check(caller.call(Libc.EPOLL_CTL, epoll, Abi.EPOLL_CTL_ADD.value, fd, caller.address, 0, 0), "epoll_ctl");
    }

    @Override
    public void deregister(RawSocket socket) {
        Scratch.callAndForget(Libc.EPOLL_CTL, epoll, Abi.EPOLL_CTL_DEL.value, ((PosixSocket) socket).fd());
    }

    @Override
    public void poll(long timeoutNanos, Sink sink) throws IOException {
        Scratch caller = requireNonNull(scratch);
        int count = waitForEvents(caller, timeoutNanos);
        if (count < 0 && !Errno.EINTR.is(count)) {
            Errno.check(count, "epoll_wait");
        }
        for (int i = 0, at = EVENTS_INDEX; i < count; i++, at += EVENT_BYTES) {
            long token = caller.memory.getLong(at + TOKEN);
            if (token != OWN) {
                sink.ready(token, readiness(caller.memory.getInt(at + MASK)));
            }
        }
    }

    private static int readiness(int mask) {
        if ((mask & BROKEN) != 0) {
            return READABLE | WRITABLE | READ_UNTIL_EMPTY;
        }
        return ((mask & IN) == 0 ? 0 : READABLE)
                | ((mask & OUT) == 0 ? 0 : WRITABLE)
                | ((mask & END_OR_MARK) == 0 ? 0 : READABLE | READ_UNTIL_EMPTY);
    }

    private int waitForEvents(Scratch caller, long timeoutNanos) throws IOException {
        if (timeoutNanos > 0 && timer != NO_FD) {
            setTimer(caller, timeoutNanos);
        } else if (timeoutNanos > 0 && timeoutNanos != Driver.FOREVER) {
            // Whatever the thread's slack, the kernel adds up to a thousandth of the timeout, and at most 100 ms.
            return pwait2(caller, MAX_EVENTS, timeoutNanos - Math.min(timeoutNanos / 1001, 100_000_000));
        }
        int millis = timeoutNanos > 0 ? -1 : 0;
        return caller.call(Libc.EPOLL_WAIT, epoll, caller.address + EVENTS_INDEX, MAX_EVENTS, millis, 0, 0);
    }

    // By number, because musl has no wrapper and glibc's is recent.
    private int pwait2(Scratch caller, int maxEvents, long timeoutNanos) {
        long events = caller.address + EVENTS_INDEX;
        long timeout = caller.timespec(0, timeoutNanos);
        return (int) caller.callLong(Libc.SYSCALL, Abi.SYS_EPOLL_PWAIT2.value, epoll, events, maxEvents, timeout, 0, 0);
    }

    private void setTimer(Scratch caller, long timeoutNanos) throws IOException {
        boolean arm = timeoutNanos != Driver.FOREVER;
        if (arm || timerArmed) {
            Scratch.clear(caller.memory, 0, Abi.SIZEOF_ITIMERSPEC.value);
            caller.timespec(StructField.IT_VALUE.offset, arm ? timeoutNanos : 0);
            Errno.check(caller.call(Libc.TIMERFD_SETTIME, timer, 0, caller.address), "timerfd_settime");
            timerArmed = arm;
        }
    }

    @Override
    public void wakeUp() {
        wakeUps.signal();
    }

    @Override
    public void close() {
        wakeUps.close();
        if (timer != NO_FD) {
            Scratch.closeDescriptor(timer);
        }
        if (epoll != NO_FD) {
            Scratch.closeDescriptor(epoll);
        }
        if (formerSlack > 0) {
            // The thread may be an executor's, and go on to other work.
            Scratch.callAndForget(Libc.PRCTL, Abi.PR_SET_TIMERSLACK.value, formerSlack, 0);
        }
        if (scratch != null) {
            scratch.close();
        }
    }
}
