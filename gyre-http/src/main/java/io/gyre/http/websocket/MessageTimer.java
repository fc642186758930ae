package io.gyre.http.websocket;

import io.gyre.channel.StageContext;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the time that one message may take to arrive. Most reads end inside some message, so a timer for each would
 * cost too much. This one looks a few times in each timeout, and counts the looks that find the same message unfinished
 * while the channel is reading.
 */
final class MessageTimer {
    private static final int LOOKS = 8;

    private final StageContext<?, ?> context;
    private final MessageDecoder decoder;
    private final Duration timeout;
    private final Consumer<SocketTimeoutException> onTimeout;

    /** The message at the last look, or null if no look is scheduled. */
    private @Nullable PartialMessage watched;

    private int looks;

    MessageTimer(
            StageContext<?, ?> context,
            MessageDecoder decoder,
            Duration timeout,
            Consumer<SocketTimeoutException> onTimeout) {
        this.context = context;
        this.decoder = decoder;
        this.timeout = timeout;
        this.onTimeout = onTimeout;
    }

    /** The decoder has an unfinished message. */
    void start() {
        if (watched == null && !timeout.isZero()) {
            watch(decoder.partialMessage());
        }
    }

    private void watch(@Nullable PartialMessage message) {
        watched = message;
        looks = 0;
        if (message != null) {
            lookLater();
        }
    }

    private void lookLater() {
        var _ = context.schedule(this::look, timeout.dividedBy(LOOKS));
    }

    private void look() {
        PartialMessage message = context.channel().isOpen() ? decoder.partialMessage() : null;
        if (message != watched) {
            watch(message);
        } else if (context.isPaused() || ++looks < LOOKS) {
            lookLater();
        } else {
            onTimeout.accept(new SocketTimeoutException("a message did not arrive within messageTimeout = " + timeout));
        }
    }
}
