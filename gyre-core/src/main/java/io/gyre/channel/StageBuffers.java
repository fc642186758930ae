package io.gyre.channel;

import static io.gyre.channel.Node.BUFFERS;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Chain;
import io.gyre.buffer.internal.PoolChange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The pooled buffers of one stage, which must all be emptied by the time that its connection has closed. */
final class StageBuffers {
    /** A stage that asks for a buffer for every message gets the rest on the heap, or it would keep them all. */
    private static final int MAX_POOLED = 16;

    private final PipelineRunner runner;
    private final List<Buffer> own = new ArrayList<>(0);
    private @Nullable Buffer sink;
    private boolean usesPool = true;

    StageBuffers(PipelineRunner runner) {
        this.runner = runner;
    }

    /** Where the node above encodes for this stage. */
    Buffer sink() {
        if (sink == null) {
            sink = newPooled();
        }
        return sink;
    }

    /** A buffer for the stage's own use. */
    Buffer newBuffer() {
        if (!usesPool || own.size() == MAX_POOLED) {
            return BUFFERS.wrap(new Chain(null), runner.lease());
        }
        own.add(newPooled());
        return own.getLast();
    }

    private Buffer newPooled() {
        Chain chain = runner.connection().takeChain();
        chain.mayUseHeapScratch = true;
        return BUFFERS.wrap(chain, runner.lease());
    }

    /** Lets other connections use the pool's heap scratch. It must follow every callback, or batch of them. */
    void leaveHeapScratch() {
        for (int i = 0; i < own.size(); i++) {
            BUFFERS.chain(own.get(i)).leaveHeapScratch();
        }
    }

    /** The stage has left, and may have handed its buffers on. They stay usable, and nobody needs to free them. */
    void moveToHeap() {
        usesPool = false;
        own.forEach(BUFFERS::moveToHeap);
        own.clear();
    }

    /** Whether there is nothing to free, and never will be. */
    boolean isSpent() {
        return !usesPool && weight() == 0;
    }

    long weight() {
        long total = sink == null ? 0 : BUFFERS.chain(sink).weight();
        for (Buffer buffer : own) {
            total += BUFFERS.chain(buffer).weight();
        }
        return total;
    }

    void defragment() {
        own.forEach(buffer -> BUFFERS.chain(buffer).defragment(0));
    }

    void leavePool(PoolChange change) {
        if (sink != null) {
            change.carry(sink);
        }
        own.forEach(change::carry);
    }

    /** The stage is spent. */
    void forgetSink() {
        if (sink != null) {
            BUFFERS.moveToHeap(sink);
        }
    }

    void free() {
        usesPool = false;
        if (sink != null) {
            BUFFERS.chain(sink).clear();
        }
        own.forEach(buffer -> BUFFERS.chain(buffer).clear());
    }
}
