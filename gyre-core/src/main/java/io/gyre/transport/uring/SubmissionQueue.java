package io.gyre.transport.uring;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/**
 * Writes requests. The caller makes sure of {@link #room()} first.
 *
 * <p>Like the other rings it orders its accesses with fences, which unlike a {@code VarHandle} need no linking. The
 * counters wrap, so they are only ever subtracted.
 */
final class SubmissionQueue {
    /** A send takes what fits and finishes inside the call that submits it. */
    private static final int SEND_FLAGS = Uapi.MSG_DONTWAIT | Uapi.MSG_NOSIGNAL;

    private final ByteBuffer shared;
    private final ByteBuffer entries;
    private final int headIndex;
    private final int tailIndex;
    private final int flagsIndex;
    private final int size;
    private int head;
    private int tail;

    SubmissionQueue(ByteBuffer params, ByteBuffer shared, ByteBuffer entries) {
        this.shared = shared;
        this.entries = entries;
        headIndex = params.getInt(Uapi.PARAMS_SQ_HEAD);
        tailIndex = params.getInt(Uapi.PARAMS_SQ_TAIL);
        flagsIndex = params.getInt(Uapi.PARAMS_SQ_FLAGS);
        size = params.getInt(Uapi.PARAMS_SQ_ENTRIES);
        int array = params.getInt(Uapi.PARAMS_SQ_ARRAY);
        for (int i = 0; i < size; i++) {
            shared.putInt(array + i * Integer.BYTES, i);
        }
    }

    /** How many requests the kernel has yet to take. */
    int pending() {
        return tail - head;
    }

    int room() {
        return size - pending();
    }

    /** Shows the kernel what was written, and returns how many requests wait. */
    int publish() {
        VarHandle.releaseFence();
        shared.putInt(tailIndex, tail);
        return pending();
    }

    /** Learns how many the kernel took, which the result of a call that also waited does not tell. */
    void refresh() {
        head = shared.getInt(headIndex);
        VarHandle.acquireFence();
    }

    /** Whether the kernel holds completions that it will only post when entered. */
    boolean kernelHasWork() {
        int flags = shared.getInt(flagsIndex);
        VarHandle.acquireFence();
        return (flags & (Uapi.SQ_TASKRUN | Uapi.SQ_CQ_OVERFLOW)) != 0;
    }

    void receive(long token, int fd, boolean multishot) {
        add(token, Uapi.OP_RECV, Uapi.SQE_BUFFER_SELECT, multishot ? Uapi.RECV_MULTISHOT : 0, fd, 0, 0, 0);
    }

    void send(long token, int fd, long address, int bytes) {
        add(token, Uapi.OP_SEND, 0, 0, fd, address, bytes, SEND_FLAGS);
    }

    void sendMessage(long token, int fd, long header) {
        add(token, Uapi.OP_SENDMSG, 0, 0, fd, header, 1, SEND_FLAGS);
    }

    /** Completes as soon as the descriptor is ready. */
    void pollOnce(long token, int fd, int events) {
        add(token, Uapi.OP_POLL_ADD, 0, 0, fd, 0, 0, events);
    }

    /** Reports the descriptor if it is ready now, and from then on at each edge. */
    void pollEdges(long token, int fd, int events) {
        add(token, Uapi.OP_POLL_ADD, 0, 0, fd, 0, Uapi.POLL_ADD_MULTI, events);
    }

    /** Has a completion of its own only if it fails. */
    void cancel(long token, long target) {
        add(token, Uapi.OP_ASYNC_CANCEL, Uapi.SQE_CQE_SKIP_SUCCESS, 0, -1, target, 0, 0);
    }

    /** Writes every field that any request uses. The rest, the buffer group among them, stay zero for good. */
    private void add(long token, int opcode, int flags, int ioprio, int fd, long address, int length, int opFlags) {
        assert room() > 0;
        int at = (tail++ & (size - 1)) * Uapi.SQE_BYTES;
        entries.put(at + Uapi.SQE_OPCODE, (byte) opcode);
        entries.put(at + Uapi.SQE_FLAGS, (byte) flags);
        entries.putShort(at + Uapi.SQE_IOPRIO, (short) ioprio);
        entries.putInt(at + Uapi.SQE_FD, fd);
        entries.putLong(at + Uapi.SQE_ADDR, address);
        entries.putInt(at + Uapi.SQE_LEN, length);
        entries.putInt(at + Uapi.SQE_OP_FLAGS, opFlags);
        entries.putLong(at + Uapi.SQE_USER_DATA, token);
    }
}
