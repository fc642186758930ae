package io.gyre.transport.posix;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One thread's means to call C: native memory for the structs, and a place for {@code errno}. A loop keeps one, and a
 * rare call makes its own. Only the thread that made it may use or close it.
 *
 * <p>A call returns the function's result, or minus its error number.
 */
public final class Scratch implements AutoCloseable {
    /**
     * Zero at first, in native order, and accessed by absolute index. Unlike a segment's, its accessors link nothing.
     */
    public final ByteBuffer memory;

    /** The address of index 0. */
    public final long address;

    private final Arena arena = Arena.ofConfined();
    private final int errnoIndex;

    public Scratch(int bytes) {
        errnoIndex = (bytes + 7) & -8;
        MemorySegment allocation = arena.allocate(errnoIndex + Downcalls.ERRNO_BYTES, Long.BYTES);
        memory = allocation.asByteBuffer().order(ByteOrder.nativeOrder());
        address = allocation.address();
    }

    /** Calls a function that returns an {@code int}, or a count that fits one. */
    public int call(Libc function, long a, long b, long c) {
        return call(function, a, b, c, 0, 0, 0);
    }

    /** Calls a function that returns an {@code int}, or a count that fits one. */
    public int call(Libc function, long a, long b, long c, long d, long e, long f) {
        // The upper half of the register is undefined after a function that returns an int.
        int result = (int) Downcalls.call(function, address + errnoIndex, a, b, c, d, e, f, 0);
        return result == -1 ? -memory.getInt(errnoIndex) : result;
    }

    /** Calls a function that returns 64 bits, such as {@code mmap} or {@code syscall}. */
    public long callLong(Libc function, long a, long b, long c, long d, long e, long f, long g) {
        long result = Downcalls.call(function, address + errnoIndex, a, b, c, d, e, f, g);
        return result == -1 ? -memory.getInt(errnoIndex) : result;
    }

    public int fcntl(int fd, Abi command, Abi argument) {
        return fcntl(fd, command, argument.value);
    }

    int fcntl(int fd, Abi command, int argument) {
        int result = Downcalls.fcntl(address + errnoIndex, fd, command.value, argument);
        return result == -1 ? -memory.getInt(errnoIndex) : result;
    }

    /** Calls a function, from any thread, whose failure would change nothing. */
    public static void callAndForget(Libc function, long a, long b, long c) {
        Downcalls.call(function, Downcalls.IGNORED_ERRNO, a, b, c, 0, 0, 0, 0);
    }

    /** Closes a descriptor, from any thread. It is gone even if the call fails, so a retry could close another's. */
    public static void closeDescriptor(int fd) {
        callAndForget(Libc.CLOSE, fd, 0, 0);
    }

    /** Zeroes a range of any memory. */
    public static void clear(ByteBuffer memory, int index, int bytes) {
        int end = index + bytes;
        int at = index;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            memory.putLong(at, 0);
        }
        for (; at < end; at++) {
            memory.put(at, (byte) 0);
        }
    }

    /** Writes a {@code timespec} and returns its address. */
    public long timespec(int index, long nanos) {
        memory.putLong(index + StructField.TV_SEC.offset, nanos / 1_000_000_000);
        memory.putLong(index + StructField.TV_NSEC.offset, nanos % 1_000_000_000);
        return address + index;
    }

    @Override
    public void close() {
        arena.close();
    }
}
