package io.gyre.transport.posix;

import java.io.IOException;

/** A Linux eventfd that any thread may signal at any time, also during or after its close. */
public final class EventFd {
    private final WakeGuard guard = new WakeGuard();
    private final int fd;

    public EventFd() throws IOException {
        int flags = Abi.EFD_CLOEXEC.value | Abi.EFD_NONBLOCK.value;
        try (Scratch scratch = new Scratch(0)) {
            fd = Errno.check(scratch.call(Libc.EVENTFD, 0, flags, 0), "eventfd");
        }
    }

    public int fd() {
        return fd;
    }

    /** Adds one to the counter, which has too many bits ever to fill. */
    public void signal() {
        if (guard.enter()) {
            try {
                Scratch.callAndForget(Libc.EVENTFD_WRITE, fd, 1, 0);
            } finally {
                guard.exit();
            }
        }
    }

    /** Later calls do nothing. */
    public void close() {
        if (guard.close()) {
            Scratch.closeDescriptor(fd);
        }
    }
}
