package io.gyre.transport.kqueue;

import io.gyre.transport.posix.Libc;
import io.gyre.transport.posix.Scratch;

/** The system calls on a kqueue, behind an interface so that tests on Linux can emulate them. Results are -errno. */
interface Kqueues {
    int open(Scratch caller);

    /** {@code kevent}, with its pointers as addresses. */
    int kevent(Scratch caller, int queue, long changes, int changeCount, long events, int maxEvents, long timeout);

    /** {@code kevent} for changes alone, from any thread, where a failure would change nothing. */
    void submit(int queue, long changes, int changeCount);

    void close(int queue);

    /** The real calls. */
    final class Darwin implements Kqueues {
        // A child process does not inherit a kqueue, so it needs no close-on-exec.
        @Override
        public int open(Scratch caller) {
            return caller.call(Libc.KQUEUE, 0, 0, 0);
        }

        @Override
        public int kevent(
                Scratch caller, int queue, long changes, int changeCount, long events, int maxEvents, long timeout) {
            return caller.call(Libc.KEVENT, queue, changes, changeCount, events, maxEvents, timeout);
        }

        @Override
        public void submit(int queue, long changes, int changeCount) {
            Scratch.callAndForget(Libc.KEVENT, queue, changes, changeCount);
        }

        @Override
        public void close(int queue) {
            Scratch.closeDescriptor(queue);
        }
    }
}
