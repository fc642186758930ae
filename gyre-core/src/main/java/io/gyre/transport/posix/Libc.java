package io.gyre.transport.posix;

import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The C functions that Gyre calls, through {@link Scratch#call}. Each is looked up at its first use, and each of those
 * used on Linux is in both glibc and musl.
 */
public enum Libc {
    ACCEPT,
    ACCEPT4,
    BIND,
    CLOSE,
    CONNECT,
    EPOLL_CREATE1,
    EPOLL_CTL,
    EPOLL_WAIT,
    EVENTFD,
    EVENTFD_WRITE,
    /** Variadic on macOS too, so only for {@link Scratch#fcntl}. */
    FCNTL,
    GETGRGID_R,
    GETPEEREID,
    GETPEERNAME,
    GETPWUID_R,
    GETRLIMIT,
    GETSOCKNAME,
    GETSOCKOPT,
    /** Variadic, so only for Linux. */
    IOCTL,
    KEVENT,
    KQUEUE,
    LISTEN,
    LSEEK,
    MMAP,
    MUNMAP,
    OPEN,
    PIPE2,
    PRCTL,
    READ,
    RECVFROM,
    RECVMMSG,
    RECVMSG,
    SENDFILE,
    SENDMMSG,
    SENDMSG,
    SENDTO,
    SETSOCKOPT,
    SHUTDOWN,
    SOCKET,
    SPLICE,
    SYSCALL,
    TIMERFD_CREATE,
    TIMERFD_SETTIME;

    // Threads may race to set it, and all find the same immutable value.
    @SuppressWarnings("ImmutableEnumChecker")
    private @Nullable MemorySegment address;

    MemorySegment address() {
        MemorySegment found = address;
        if (found == null) {
            found = Linker.nativeLinker().defaultLookup().findOrThrow(name().toLowerCase(Locale.ROOT));
            address = found;
        }
        return found;
    }
}
