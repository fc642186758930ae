package io.gyre.transport.posix;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * The only place where Java calls C.
 *
 * <p>Linking spins classes for each distinct signature, which would dominate start-up. So one signature serves all:
 * seven longs in, one out. On every supported ABI an integer or a pointer takes one register whatever its width, and a
 * function ignores arguments that it does not declare.
 */
@SuppressWarnings("restricted") // Platform.require has checked that native access is allowed.
final class Downcalls {
    static final int ERRNO_BYTES = Integer.BYTES;

    /** Where the error numbers go that nobody reads. Threads may share it for that reason. */
    static final long IGNORED_ERRNO =
            Arena.global().allocate(ERRNO_BYTES, ERRNO_BYTES).address();

    private static final MemorySegment ALL_MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    // Marked variadic, after its last argument, for syscall() and prctl(). Linux passes variadic integers like fixed
    // ones, and x86-64 only wants to be told that no vector register is used.
    private static final MethodHandle ANY = link(
            FunctionDescriptor.of(
                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            7);

    /**
     * Not final, so that the JIT cannot see through it and compiles {@link #callAlone} by itself. Inlined deep in a
     * loop's turn, it would keep its two slices in about half of all JVMs: 80 bytes of garbage for each call.
     */
    @SuppressWarnings({"FieldCanBeFinal", "NonFinalStaticField"})
    private static MethodHandle alone = findCallAlone();

    /** Apple's arm64 passes variadic arguments on the stack, so there the signature has to be exact. */
    private static final class Fcntl {
        static final MethodHandle HANDLE = link(FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT), 2);
    }

    private Downcalls() {}

    private static MethodHandle link(FunctionDescriptor signature, int fixedArguments) {
        return Linker.nativeLinker()
                .downcallHandle(
                        signature,
                        Linker.Option.captureCallState("errno"),
                        Linker.Option.firstVariadicArg(fixedArguments));
    }

    private static MethodHandle findCallAlone() {
        try {
            return MethodHandles.lookup()
                    .findStatic(Downcalls.class, "callAlone", ANY.type().changeParameterType(1, long.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Downcalls.callAlone is missing", e);
        }
    }

    static long call(Libc function, long errnoAddress, long a, long b, long c, long d, long e, long f, long g) {
        try {
            return (long) alone.invokeExact(function.address(), errnoAddress, a, b, c, d, e, f, g);
        } catch (Throwable t) {
            throw unchecked(t);
        }
    }

    static long callAlone(MemorySegment target, long errno, long a, long b, long c, long d, long e, long f, long g)
            throws Throwable {
        // The JDK slices this segment on each call. Cut from a constant, its class is known to the JIT whatever the
        // rest of the program does with segments, so both slices are optimised away.
        return (long) ANY.invokeExact(target, ALL_MEMORY.asSlice(errno, ERRNO_BYTES), a, b, c, d, e, f, g);
    }

    static int fcntl(long errnoAddress, int fd, int command, int argument) {
        MemorySegment errno = ALL_MEMORY.asSlice(errnoAddress, ERRNO_BYTES);
        try {
            return (int) Fcntl.HANDLE.invokeExact(Libc.FCNTL.address(), errno, fd, command, argument);
        } catch (Throwable t) {
            throw unchecked(t);
        }
    }

    private static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException runtime ? runtime : new IllegalStateException(thrown);
    }
}
