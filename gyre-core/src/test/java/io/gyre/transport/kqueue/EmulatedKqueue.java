package io.gyre.transport.kqueue;

import io.gyre.driver.Network;
import io.gyre.transport.posix.Abi;
import io.gyre.transport.posix.Errno;
import io.gyre.transport.posix.Libc;
import io.gyre.transport.posix.Platform;
import io.gyre.transport.posix.Scratch;
import io.gyre.transport.posix.StructField;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Darwin's {@code kevent} as its manual describes it, on Linux: separate read and write filters, {@code EV_CLEAR},
 * {@code EV_EOF} with data unread, {@code EV_ERROR} and {@code EV_RECEIPT} for changes, the user event, and removal on
 * close. Each filter is an epoll instance of its own, so that an edge of one never stands in for the other's. Error
 * numbers are Linux's, and an event's {@code data} is always 0.
 */
public final class EmulatedKqueue implements Kqueues {
    private static final int SYS_PPOLL = Platform.CURRENT == Platform.LINUX_X86_64 ? 271 : 73;
    private static final int POLLFD_BYTES = 8;
    private static final int POLLIN = 1;
    private static final int EPOLL_CTL_MOD = 3;
    private static final int EVENT_BYTES = Abi.SIZEOF_EPOLL_EVENT.value;
    private static final int BATCH = 64;

    /** The user filter is an eventfd inside the third epoll instance. */
    private record Filter(int kind, int epoll, int mask, Map<Integer, Long> udata) {}

    private record Queue(Filter read, Filter write, Filter user, int eventFd) {
        Filter[] filters() {
            return new Filter[] {read, write, user};
        }
    }

    private final Map<Integer, Queue> queues = new ConcurrentHashMap<>();

    /** Makes the next change that adds a write filter fail, as when the kernel is short of memory. */
    volatile boolean failNextWriteFilter;

    /** The kqueue transport over this emulation. It also takes the paths that macOS takes in the socket calls. */
    public static Network network() {
        return new KqueueNetwork(new EmulatedKqueue());
    }

    @SuppressWarnings("restricted") // A system call gets bare addresses.
    private static ByteBuffer at(long address, int bytes) {
        return MemorySegment.ofAddress(address)
                .reinterpret(bytes)
                .asByteBuffer()
                .order(ByteOrder.nativeOrder());
    }

    @Override
    public int open(Scratch caller) {
        int[] fds = new int[4];
        for (int i = 0; i < fds.length; i++) {
            fds[i] = i < 3
                    ? caller.call(Libc.EPOLL_CREATE1, Abi.EPOLL_CLOEXEC.value, 0, 0)
                    : caller.call(Libc.EVENTFD, 0, Abi.EFD_CLOEXEC.value, 0);
            if (fds[i] < 0) {
                for (int opened = 0; opened < i; opened++) {
                    Scratch.closeDescriptor(fds[opened]);
                }
                return fds[i];
            }
        }
        int readMask = Abi.EPOLLIN.value | Abi.EPOLLRDHUP.value | Abi.EPOLLPRI.value;
        queues.put(
                fds[0],
                new Queue(
                        new Filter(Kevent.READ, fds[0], readMask, new HashMap<>()),
                        new Filter(Kevent.WRITE, fds[1], Abi.EPOLLOUT.value, new HashMap<>()),
                        new Filter(Kevent.USER, fds[2], Abi.EPOLLIN.value, new ConcurrentHashMap<>()),
                        fds[3]));
        return fds[0];
    }

    @Override
    public int kevent(Scratch caller, int kq, long changes, int changeCount, long events, int maxEvents, long timeout) {
        Queue queue = queues.get(kq);
        if (queue == null) {
            return -Errno.EBADF.value;
        }
        try (Scratch scratch = new Scratch(BATCH * EVENT_BYTES)) {
            ByteBuffer in = at(changes, changeCount * Kevent.BYTES);
            ByteBuffer out = at(events, maxEvents * Kevent.BYTES);
            for (int at = 0; at < in.limit(); at += Kevent.BYTES) {
                int result = apply(scratch, queue, in, at);
                if (out.hasRemaining() && (result < 0 || (Kevent.flags(in, at) & Kevent.RECEIPT) != 0)) {
                    int answer = out.position();
                    out.put(in.slice(at, Kevent.BYTES));
                    out.putShort(answer + Kevent.FLAGS, (short) Kevent.ERROR).putLong(answer + Kevent.DATA, -result);
                } else if (result < 0) {
                    return result;
                }
            }
            int result = out.position() == 0 && maxEvents > 0 ? await(scratch, queue, out, timeout) : 0;
            return result < 0 ? result : out.position() / Kevent.BYTES;
        }
    }

    private int apply(Scratch scratch, Queue queue, ByteBuffer in, int at) {
        int kind = in.getShort(at + Kevent.FILTER);
        int flags = Kevent.flags(in, at);
        if (kind > Kevent.READ || (kind < Kevent.WRITE && kind != Kevent.USER)) {
            return -Errno.EINVAL.value;
        }
        Filter filter = kind == Kevent.READ ? queue.read : kind == Kevent.WRITE ? queue.write : queue.user;
        int fd = kind == Kevent.USER ? queue.eventFd : (int) in.getLong(at + Kevent.IDENT);
        if ((flags & Kevent.DELETE) != 0) {
            filter.udata.remove(fd);
            return control(scratch, filter, Abi.EPOLL_CTL_DEL.value, fd, 0);
        }
        if ((flags & Kevent.ADD) != 0) {
            return add(scratch, filter, fd, flags, in.getLong(at + Kevent.UDATA));
        }
        if (!filter.udata.containsKey(fd)) {
            return -Errno.ENOENT.value;
        }
        boolean trigger = kind == Kevent.USER && (in.getInt(at + Kevent.FFLAGS) & Kevent.NOTE_TRIGGER) != 0;
        return trigger ? scratch.call(Libc.EVENTFD_WRITE, fd, 1, 0) : 0;
    }

    private int add(Scratch scratch, Filter filter, int fd, int flags, long udata) {
        if (filter.kind == Kevent.WRITE && failNextWriteFilter) {
            failNextWriteFilter = false;
            return -Errno.ENOMEM.value;
        }
        int mask = filter.mask | ((flags & Kevent.CLEAR) == 0 ? 0 : Abi.EPOLLET.value);
        filter.udata.put(fd, udata);
        int result = control(scratch, filter, Abi.EPOLL_CTL_ADD.value, fd, mask);
        return Errno.EEXIST.is(result) ? control(scratch, filter, EPOLL_CTL_MOD, fd, mask) : result;
    }

    private static int control(Scratch scratch, Filter filter, int operation, int fd, int mask) {
        StructField.EPOLL_EVENTS.put(scratch.memory, 0, mask);
        StructField.EPOLL_DATA.put(scratch.memory, 0, fd);
        return scratch.call(Libc.EPOLL_CTL, filter.epoll, operation, fd, scratch.address, 0, 0);
    }

    private static int await(Scratch scratch, Queue queue, ByteBuffer out, long timeout) {
        Filter[] filters = queue.filters();
        for (int i = 0; i < filters.length; i++) {
            scratch.memory.putInt(i * POLLFD_BYTES, filters[i].epoll).putInt(i * POLLFD_BYTES + 4, POLLIN);
        }
        long limit = 0;
        if (timeout != 0) {
            ByteBuffer time = at(timeout, Abi.SIZEOF_TIMESPEC.value);
            long seconds = StructField.TV_SEC.get(time, 0);
            long nanos = StructField.TV_NSEC.get(time, 0);
            if (seconds < 0 || seconds > Integer.MAX_VALUE || nanos < 0 || nanos >= 1_000_000_000) {
                return -Errno.EINVAL.value;
            }
            limit = scratch.timespec(filters.length * POLLFD_BYTES, seconds * 1_000_000_000 + nanos);
        }
        int ready = (int) scratch.callLong(Libc.SYSCALL, SYS_PPOLL, scratch.address, filters.length, limit, 0, 0, 0);
        for (int i = 0; ready > 0 && i < filters.length && out.hasRemaining(); i++) {
            collect(scratch, filters[i], out);
        }
        return ready;
    }

    private static void collect(Scratch scratch, Filter filter, ByteBuffer out) {
        int room = Math.min(BATCH, out.remaining() / Kevent.BYTES);
        int count = scratch.call(Libc.EPOLL_WAIT, filter.epoll, scratch.address, room, 0, 0, 0);
        for (int i = 0; i < count; i++) {
            int fd = (int) StructField.EPOLL_DATA.get(scratch.memory, i * EVENT_BYTES);
            long mask = StructField.EPOLL_EVENTS.get(scratch.memory, i * EVENT_BYTES);
            int flags = ((mask & (Abi.EPOLLHUP.value | Abi.EPOLLRDHUP.value)) == 0 ? 0 : Kevent.EOF)
                    | ((mask & Abi.EPOLLPRI.value) == 0 ? 0 : Kevent.OOBAND);
            // A closed socket stays in an epoll instance while a forked child holds it, which a kqueue's does not.
            Long udata = filter.udata.get(fd);
            if (udata != null) {
                Kevent.write(out, out.position(), filter.kind == Kevent.USER ? 0 : fd, filter.kind, flags, 0, udata);
                out.position(out.position() + Kevent.BYTES);
            }
        }
    }

    @Override
    public void submit(int kq, long changes, int changeCount) {
        try (Scratch caller = new Scratch(0)) {
            Errno.check(kevent(caller, kq, changes, changeCount, 0, 0, 0), "kevent");
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void close(int kq) {
        Queue queue = queues.remove(kq);
        for (Filter filter : queue.filters()) {
            Scratch.closeDescriptor(filter.epoll);
        }
        Scratch.closeDescriptor(queue.eventFd);
    }
}
