package io.gyre.buffer.internal;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Gives Gyre's other packages the parts of a {@link Buffer} that its public API must not show. */
public abstract class BufferAccess {
    private static @Nullable BufferAccess installed;

    protected BufferAccess() {}

    /** Called by Buffer as its class is initialised. */
    public static void install(BufferAccess access) {
        installed = access;
    }

    public static BufferAccess get() {
        if (installed == null) {
            var _ = new Buffer();
        }
        return requireNonNull(installed);
    }

    /** A buffer over a chain, usable only while the lease is held. */
    public abstract Buffer wrap(Chain chain, Lease lease);

    public abstract Chain chain(Buffer buffer);

    /** Puts another chain behind a lent buffer, so that an empty one can go back to its pool. */
    public abstract void bind(Buffer buffer, Chain chain);

    /** Copies a value's bytes, without the view that {@link Bytes#asByteBuffer()} would allocate. */
    public abstract void put(Bytes bytes, ByteBuffer into);

    /** Lets anybody use a buffer from now on. It must be on the heap. */
    protected abstract void dropLease(Buffer buffer);

    /** Moves a pooled buffer's bytes to the heap, where it stays. */
    public final void moveToHeap(Buffer buffer) {
        Chain pooled = chain(buffer);
        Chain heap = new Chain(null);
        pooled.moveTo(heap, pooled.size);
        bind(buffer, heap);
    }
}
