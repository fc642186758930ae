package io.gyre.transport.uring;

import io.gyre.transport.posix.Libc;
import io.gyre.transport.posix.Scratch;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Pages that the kernel shares. Unlike an arena's memory, one thread can map them and another unmap them.
 *
 * @param memory in native order; using it after {@link #unmap()} would crash the JVM
 */
record Mapping(long address, ByteBuffer memory) {
    static Mapping ofRing(Scratch scratch, int fd, long offset, int bytes) throws Refusal {
        return map(scratch, Uapi.MAP_SHARED, fd, offset, bytes);
    }

    static Mapping anonymous(Scratch scratch, int bytes) throws Refusal {
        return map(scratch, Uapi.MAP_PRIVATE | Uapi.MAP_ANONYMOUS, -1, 0, bytes);
    }

    @SuppressWarnings("restricted") // The probe has checked that native access is allowed.
    private static Mapping map(Scratch scratch, int flags, int fd, long offset, int bytes) throws Refusal {
        int access = Uapi.PROT_READ | Uapi.PROT_WRITE;
        long result = scratch.callLong(Libc.MMAP, 0, bytes, access, flags | Uapi.MAP_POPULATE, fd, offset, 0);
        long address = Refusal.check(result, "mmap");
        ByteBuffer memory = MemorySegment.ofAddress(address).reinterpret(bytes).asByteBuffer();
        return new Mapping(address, memory.order(ByteOrder.nativeOrder()));
    }

    void unmap() {
        Scratch.callAndForget(Libc.MUNMAP, address, memory.capacity(), 0);
    }
}
