package io.gyre.connection;

import io.gyre.driver.PacketSocket.Packet;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The datagrams that wait for a UDP socket, the flushes among them, and the one batch that is being sent. */
final class UdpSendQueue {
    /** Enough for several runs of datagrams that a driver joins. */
    private static final int BATCH = 256;

    /** What a datagram costs beside its payload, so that empty ones are limited too. */
    private static final int OVERHEAD_BYTES = 64;

    /** Each is a {@link Packet} or a {@link FlushMark}. */
    private final ArrayDeque<Object> waiting = new ArrayDeque<>();

    private final List<Packet> batch = new ArrayList<>();
    private long bytes;
    private boolean inFlight;

    static long cost(Packet packet) {
        return packet.payload().size() + (long) OVERHEAD_BYTES;
    }

    void add(@Nullable Object item) {
        if (item != null) {
            waiting.add(item);
            bytes += item instanceof Packet packet ? cost(packet) : 0;
        }
    }

    long bytes() {
        return bytes;
    }

    boolean isEmpty() {
        return batch.isEmpty() && waiting.isEmpty();
    }

    /** Completes the flushes that nothing is ahead of, and returns the datagrams to send next. */
    List<Packet> nextBatch() {
        while (batch.isEmpty() && waiting.peek() instanceof FlushMark mark) {
            waiting.remove();
            mark.reached();
        }
        while (batch.size() < BATCH && waiting.peek() instanceof Packet packet) {
            waiting.remove();
            batch.add(packet);
        }
        return batch;
    }

    boolean isInFlight() {
        return inFlight;
    }

    void markInFlight() {
        inFlight = true;
    }

    /** A send has finished, and is done with the first datagrams of the batch. */
    void remove(int packets, Consumer<Packet> each) {
        inFlight = false;
        List<Packet> done = batch.subList(0, packets);
        for (Packet packet : done) {
            bytes -= cost(packet);
            each.accept(packet);
        }
        done.clear();
    }

    void discard(Throwable cause) {
        waiting.forEach(item -> fail(item, cause));
        waiting.clear();
        batch.clear();
        bytes = 0;
    }

    static void fail(@Nullable Object item, Throwable cause) {
        if (item instanceof FlushMark mark) {
            mark.failed(cause);
        }
    }
}
