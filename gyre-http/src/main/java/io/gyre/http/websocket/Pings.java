package io.gyre.http.websocket;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.loop.Promise;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Answers the peer's pings, and matches its pongs to the user's. A connection has one from the first of either. */
final class Pings {
    private record Unanswered(long number, long sentAt, Promise<Duration> roundTrip) {}

    private final Channel<?> channel;

    /** Sends a control frame, given its opcode and its payload. */
    private final BiConsumer<Integer, Bytes> sender;

    private final ArrayDeque<Unanswered> unanswered = new ArrayDeque<>(0);
    private long lastNumber;

    /** The latest ping that came while the write queue was long. */
    private @Nullable Bytes owedPong;

    Pings(Channel<?> channel, BiConsumer<Integer, Bytes> sender) {
        this.channel = channel;
        this.sender = sender;
    }

    /**
     * A peer that pings and does not read must not grow the write queue, even of a channel with no back-pressure. So
     * over the high water mark only the latest ping is answered, once the queue has been sent, as the protocol allows.
     */
    void onPing(Bytes payload) {
        if (owedPong != null) {
            owedPong = payload;
        } else if (channel.queuedBytes() <= channel.limits().highWaterMark()) {
            sender.accept(Frames.PONG, payload);
        } else {
            owedPong = payload;
            channel.flush().addListener(_ -> sendOwedPong());
        }
    }

    void sendOwedPong() {
        Bytes payload = owedPong;
        owedPong = null;
        if (payload != null) {
            sender.accept(Frames.PONG, payload);
        }
    }

    void ping(Promise<Duration> roundTrip) {
        // Those that were cancelled or timed out would pile up, with a peer that talks but sends no pongs.
        while (!unanswered.isEmpty() && unanswered.element().roundTrip.isDone()) {
            unanswered.remove();
        }
        unanswered.add(new Unanswered(++lastNumber, channel.loop().nanoTime(), roundTrip));
        sender.accept(Frames.PING, new Buffer().writeLong(lastNumber).readBytes());
    }

    /** A pong also answers the pings before its own. One that matches none is ignored. */
    void onPong(Bytes payload) {
        long number = payload.size() == Long.BYTES ? payload.getLong(0) : 0;
        while (number <= lastNumber && !unanswered.isEmpty() && unanswered.element().number <= number) {
            Unanswered ping = unanswered.remove();
            ping.roundTrip.succeed(Duration.ofNanos(channel.loop().nanoTime() - ping.sentAt));
        }
    }

    void failUnanswered(Throwable cause) {
        while (!unanswered.isEmpty()) {
            unanswered.remove().roundTrip.fail(cause);
        }
    }
}
