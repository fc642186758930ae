package io.gyre.transport.posix;

import io.gyre.buffer.internal.Segment;
import io.gyre.buffer.internal.SegmentPool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The messages of one system call on a UDP socket: many on Linux, and one elsewhere. Payloads pass through segments
 * that are borrowed from the pool until {@link #clear()}.
 */
final class DatagramBatch {
    /** The room for one message's control messages. */
    static final int CONTROL_BYTES = PacketInfo.SPACE + ControlMessages.space(Integer.BYTES);

    private static final int MOST = 32;

    /** The most pooled memory that a batch borrows. */
    private static final int MOST_BYTES = 8 * SegmentPool.LARGEST;

    private static final int STRIDE = Platform.IS_LINUX ? Abi.SIZEOF_MMSGHDR.value : Messages.HEADER_BYTES;
    private static final int VECTORS_INDEX = MOST * STRIDE;
    private static final int NAMES_INDEX = VECTORS_INDEX + MOST * Messages.VECTOR_BYTES;
    private static final int CONTROLS_INDEX = NAMES_INDEX + MOST * Sockaddr.MAX_BYTES;

    private final Scratch scratch = new Scratch(CONTROLS_INDEX + MOST * CONTROL_BYTES);
    final ByteBuffer memory = scratch.memory;

    /** How many datagrams each message of a send holds. */
    final int[] datagrams = new int[MOST];

    private final SegmentPool pool;
    private final List<Segment> borrowed = new ArrayList<>(MOST);
    private int borrowedBytes;

    DatagramBatch(SegmentPool pool) {
        this.pool = pool;
    }

    static int headerIndex(int message) {
        return message * STRIDE;
    }

    static int nameIndex(int message) {
        return NAMES_INDEX + message * Sockaddr.MAX_BYTES;
    }

    static int controlIndex(int message) {
        return CONTROLS_INDEX + message * CONTROL_BYTES;
    }

    int size() {
        return borrowed.size();
    }

    /** Whether the socket's call can take another message. */
    boolean hasRoom(PosixSocket socket) {
        return socket.kind.sockets().linuxCalls() && size() < MOST && borrowedBytes < MOST_BYTES;
    }

    /** Adds a message with so much at its name's and its control messages' places, and returns room for its payload. */
    Segment add(int payloadBytes, int nameBytes, int controlBytes) {
        int message = size();
        Segment segment = pool.take(payloadBytes);
        borrowed.add(segment);
        borrowedBytes += segment.capacity();
        int vector = VECTORS_INDEX + message * Messages.VECTOR_BYTES;
        long name = nameBytes == 0 ? 0 : scratch.address + nameIndex(message);
        Messages.vector(memory, vector, segment.headAddress(), payloadBytes);
        Messages.header(memory, headerIndex(message), name, nameBytes, scratch.address + vector, 1);
        ControlMessages.attach(memory, headerIndex(message), scratch.address + controlIndex(message), controlBytes);
        return segment;
    }

    Segment payload(int message) {
        return borrowed.get(message);
    }

    /** Makes Linux's call for many messages or the other for one, and returns its result. */
    int call(PosixSocket socket, Libc many, Libc one, int flags) {
        return socket.kind.sockets().linuxCalls()
                ? scratch.call(many, socket.fd(), scratch.address, size(), flags, 0, 0)
                : scratch.call(one, socket.fd(), scratch.address, flags);
    }

    void clear() {
        while (!borrowed.isEmpty()) {
            borrowed.removeLast().release();
        }
        borrowedBytes = 0;
    }

    void close() {
        scratch.close();
    }
}
