package io.gyre.buffer.internal;

import io.gyre.buffer.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Takes one connection's bytes from one loop's pool to another's. Pooled memory may be used on its own loop alone, so
 * the bytes cross on the heap. The old loop fills this object, and the new one {@linkplain #finish finishes} it.
 */
public final class PoolChange {
    private static final BufferAccess BUFFERS = BufferAccess.get();

    private final List<Consumer<SegmentPool>> steps = new ArrayList<>();

    /** Empties a buffer into the heap, if it is pooled. It must not be used until the change is finished. */
    public void carry(Buffer buffer) {
        Chain old = BUFFERS.chain(buffer);
        if (old.pool == null) {
            return;
        }
        boolean mayUseHeapScratch = old.mayUseHeapScratch;
        carry(old, chain -> {
            chain.mayUseHeapScratch = mayUseHeapScratch;
            BUFFERS.bind(buffer, chain);
        });
        BUFFERS.bind(buffer, Chain.RESTING);
    }

    /**
     * Empties a pooled chain into the heap. A large value that it only refers to is not copied.
     *
     * @param owner is given the chain of the new pool that takes its place, just before that is filled
     */
    public void carry(Chain old, Consumer<Chain> owner) {
        Chain heap = new Chain(null);
        old.moveTo(heap, old.size);
        steps.add(pool -> {
            Chain chain = pool.takeChain();
            owner.accept(chain);
            heap.moveTo(chain, heap.size);
        });
    }

    /** Puts everything into a pool, on that pool's loop. */
    public void finish(SegmentPool pool) {
        steps.forEach(step -> step.accept(pool));
    }
}
