package io.gyre.transport.uring;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.gyre.transport.posix.Errno;
import io.gyre.transport.posix.Libc;
import io.gyre.transport.posix.Scratch;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Takes privileges away from a test's own thread or child JVM, as a container would. */
final class Sandbox {
    private static final int PR_SET_SECCOMP = 22;
    private static final int PR_SET_NO_NEW_PRIVS = 38;
    private static final int SECCOMP_MODE_FILTER = 2;
    private static final int SECCOMP_RET_ERRNO = 0x50000;
    private static final int SECCOMP_RET_ALLOW = 0x7fff0000;
    private static final int SECCOMP_FIRST_ARGUMENT = 16;
    private static final int BPF_LOAD_WORD = 0x20;
    private static final int BPF_JUMP_IF_EQUAL = 0x15;
    private static final int BPF_JUMP_IF_AT_LEAST = 0x35;
    private static final int BPF_RETURN = 0x06;
    private static final int CAPABILITY_VERSION_3 = 0x20080522;

    private Sandbox() {}

    /** Runs on a thread that ends afterwards, and takes its filters with it. */
    static <T> T onOwnThread(Callable<T> body) throws ExecutionException, InterruptedException {
        FutureTask<T> task = new FutureTask<>(body);
        Thread.ofPlatform().daemon().start(task);
        return task.get();
    }

    /** Has seccomp fail one system call, on this thread alone and for good. */
    static void failOnThisThread(int systemCall, Errno error) throws IOException {
        filter(systemCall, 0, error);
    }

    /** Fails this thread's rings of so many submissions or more, as a kernel does that counts them as locked memory. */
    static void refuseRingsFrom(int submissions) throws IOException {
        filter(Uapi.SYS_SETUP, submissions, Errno.ENOMEM);
    }

    private static void filter(int systemCall, int leastFirstArgument, Errno error) throws IOException {
        long[] program = {
            instruction(BPF_LOAD_WORD, 0, 0),
            instruction(BPF_JUMP_IF_EQUAL, 3, systemCall),
            instruction(BPF_LOAD_WORD, 0, SECCOMP_FIRST_ARGUMENT),
            instruction(BPF_JUMP_IF_AT_LEAST, 1, leastFirstArgument),
            instruction(BPF_RETURN, 0, SECCOMP_RET_ERRNO | error.value),
            instruction(BPF_RETURN, 0, SECCOMP_RET_ALLOW)
        };
        try (Scratch scratch = new Scratch((2 + program.length) * Long.BYTES)) {
            scratch.memory
                    .asLongBuffer()
                    .put(program.length)
                    .put(scratch.address + 2 * Long.BYTES)
                    .put(program);
            Errno.check(scratch.call(Libc.PRCTL, PR_SET_NO_NEW_PRIVS, 1, 0), "prctl");
            Errno.check(scratch.call(Libc.PRCTL, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, scratch.address), "prctl");
        }
    }

    private static long instruction(int code, int skipIfFalse, int operand) {
        return code | (long) skipIfFalse << 24 | (long) operand << 32;
    }

    /** Lowers the whole process's limit, so it is for a child JVM. This thread gives up any exemption from it. */
    @SuppressWarnings("restricted") // Tests run with native access.
    static void limitLockedMemory(long bytes) throws Throwable {
        Linker linker = Linker.nativeLinker();
        var setrlimit = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("setrlimit"), FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS));
        var capset = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("capset"), FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment limits = arena.allocateFrom(JAVA_LONG, bytes, bytes);
            MemorySegment header = arena.allocateFrom(JAVA_INT, CAPABILITY_VERSION_3, 0);
            if ((int) setrlimit.invokeExact(Uapi.RLIMIT_MEMLOCK, limits) != 0
                    || (int) capset.invokeExact(header, arena.allocate(JAVA_INT, 6)) != 0) {
                throw new IOException("cannot limit locked memory to " + bytes + " bytes");
            }
        }
    }
}
