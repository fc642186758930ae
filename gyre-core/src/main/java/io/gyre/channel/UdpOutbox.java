package io.gyre.channel;

import io.gyre.driver.PacketSocket;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.io.IOException;
import java.net.PortUnreachableException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The datagrams that wait for a UDP socket, from all threads in one order, and the one batch that is in flight. */
final class UdpOutbox {
    private static final int BATCH = 64;
    private static final int BATCHES_AT_A_TIME = 16;

    /** What a datagram costs beside its payload, so that empty ones are limited too. */
    private static final int OVERHEAD_BYTES = 64;

    private record Flush(Promise<@Nullable Void> sent) {}

    private final UdpEndpoint endpoint;
    private final Limits limits;
    private final Mailbox mailbox = new Mailbox();
    private final AtomicLong queuedBytes = new AtomicLong();

    /** Packets and flushes that have left the mailbox. */
    private final ArrayDeque<Object> queue = new ArrayDeque<>();

    private final List<Packet> batch = new ArrayList<>();
    private volatile boolean unwritable;
    private boolean inFlight;

    UdpOutbox(UdpEndpoint endpoint, Limits limits) {
        this.endpoint = endpoint;
        this.limits = limits;
        mailbox.admit(this);
    }

    boolean add(Packet packet) {
        if (mailbox.hasEnded()) {
            return false;
        }
        long bytes = queuedBytes.addAndGet(cost(packet));
        if (bytes > limits.maxQueuedBytes()) {
            endpoint.fail(
                    new LimitExceededException("the send queue", bytes, "maxQueuedBytes", limits.maxQueuedBytes()));
            return false;
        }
        if (bytes > limits.highWaterMark()) {
            unwritable = true;
        }
        return post(new Mailbox.Letter(packet, this, 0));
    }

    LoopFuture<@Nullable Void> flush() {
        Promise<@Nullable Void> sent = endpoint.core.loop().newPromise();
        post(new Mailbox.Letter(new Flush(sent), null, 0));
        return sent;
    }

    private boolean post(Mailbox.Letter letter) {
        Mailbox.Posted posted = mailbox.post(letter, false);
        if (posted == Mailbox.Posted.FIRST && !endpoint.wake()) {
            mailbox.end();
            for (Mailbox.Letter lost = mailbox.take(); lost != null; lost = lost.link) {
                drop(lost.content, new ClosedException());
            }
            return false;
        }
        return posted != Mailbox.Posted.REFUSED;
    }

    void end() {
        mailbox.end();
    }

    boolean hasEnded() {
        return mailbox.hasEnded();
    }

    boolean isWritable() {
        return !unwritable && !mailbox.hasEnded();
    }

    boolean isEmpty() {
        return batch.isEmpty() && queue.isEmpty() && mailbox.isEmpty();
    }

    /** Returns true once each time that the queue has drained after being too long. */
    boolean becameWritable() {
        if (!unwritable || queuedBytes.get() > limits.lowWaterMark()) {
            return false;
        }
        unwritable = false;
        return !mailbox.hasEnded();
    }

    void send(PacketSocket socket) {
        collect();
        for (int count = 0; !inFlight && fillBatch(); count++) {
            if (count == BATCHES_AT_A_TIME) {
                endpoint.wake();
                return;
            }
            try {
                int taken = socket.send(batch);
                sent(taken);
                inFlight = taken == 0;
            } catch (IOException | RuntimeException e) {
                failed(e);
            }
        }
    }

    private void collect() {
        for (Mailbox.Letter letter = mailbox.take(); letter != null; letter = letter.link) {
            if (letter.content != null) {
                queue.add(letter.content);
            }
        }
    }

    private boolean fillBatch() {
        while (batch.isEmpty() && queue.peek() instanceof Flush flush) {
            queue.remove();
            flush.sent.succeed(null);
        }
        while (batch.size() < BATCH && queue.peek() instanceof Packet packet) {
            queue.remove();
            batch.add(packet);
        }
        return !batch.isEmpty();
    }

    /** The first packets of the batch have been sent. */
    void sent(int packets) {
        inFlight = false;
        List<Packet> done = batch.subList(0, packets);
        for (Packet packet : done) {
            queuedBytes.addAndGet(-cost(packet));
            endpoint.core.counters().sent(packet.payload().size());
        }
        done.clear();
    }

    /** The first packet of the batch was not sent. */
    void failed(Exception error) {
        inFlight = false;
        // A closed port is news of an earlier datagram, which the kernel gives once in place of sending this one.
        if (!(error instanceof PortUnreachableException)) {
            queuedBytes.addAndGet(-cost(batch.removeFirst()));
        }
        endpoint.tell(error);
    }

    /** The socket has closed. */
    void discard(Throwable cause) {
        collect();
        queue.forEach(content -> drop(content, cause));
        queue.clear();
        batch.clear();
    }

    private static void drop(@Nullable Object content, Throwable cause) {
        if (content instanceof Flush flush) {
            flush.sent.fail(cause);
        }
    }

    private static long cost(Packet packet) {
        return packet.payload().size() + (long) OVERHEAD_BYTES;
    }
}
