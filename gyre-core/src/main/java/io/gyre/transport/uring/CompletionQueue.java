package io.gyre.transport.uring;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/** Reads completions, at positions from {@link #head()} up to {@link #tail()}. Positions wrap. */
final class CompletionQueue {
    private final ByteBuffer shared;
    private final int headIndex;
    private final int tailIndex;
    private final int entriesIndex;
    private final int mask;
    private int head;

    CompletionQueue(ByteBuffer params, ByteBuffer shared) {
        this.shared = shared;
        headIndex = params.getInt(Uapi.PARAMS_CQ_HEAD);
        tailIndex = params.getInt(Uapi.PARAMS_CQ_TAIL);
        entriesIndex = params.getInt(Uapi.PARAMS_CQ_CQES);
        mask = params.getInt(Uapi.PARAMS_CQ_ENTRIES) - 1;
    }

    int size() {
        return mask + 1;
    }

    int head() {
        return head;
    }

    int tail() {
        int tail = shared.getInt(tailIndex);
        VarHandle.acquireFence();
        return tail;
    }

    boolean isEmpty() {
        return head == tail();
    }

    long token(int position) {
        return shared.getLong(index(position) + Uapi.CQE_USER_DATA);
    }

    int result(int position) {
        return shared.getInt(index(position) + Uapi.CQE_RES);
    }

    int flags(int position) {
        return shared.getInt(index(position) + Uapi.CQE_FLAGS);
    }

    /** Marks a completion as handled, so that it is not handled again if an error cuts its batch short. */
    void markHandled(int position) {
        shared.putLong(index(position) + Uapi.CQE_USER_DATA, Token.NONE);
    }

    /** Gives the entries before this position back to the kernel. */
    void advanceTo(int position) {
        head = position;
        VarHandle.releaseFence();
        shared.putInt(headIndex, position);
    }

    private int index(int position) {
        return entriesIndex + (position & mask) * Uapi.CQE_BYTES;
    }
}
