package io.gyre.tls;

import io.gyre.channel.Channel;
import io.gyre.loop.LoopFuture;
import org.jspecify.annotations.Nullable;

/** The state of TLS on a channel. Where there is TLS inside TLS, this is about the stage that joined last. */
public final class Tls {
    private Tls() {}

    /**
     * {@return a future for the channel's handshake, which fails with the cause if that does} Any thread may call it.
     *
     * @throws IllegalStateException if the channel has no TLS stage
     */
    public static LoopFuture<TlsSession> handshake(Channel<?> channel) {
        return stage(channel).handshake();
    }

    /** {@return what the handshake agreed, or null without TLS or before it has succeeded} Any thread may call it. */
    public static @Nullable TlsSession session(Channel<?> channel) {
        TlsStage stage = channel.get(TlsStage.KEY);
        return stage != null && stage.handshake().isSuccess()
                ? stage.handshake().resultNow()
                : null;
    }

    /**
     * Goes on in plaintext, for a protocol in which both sides leave TLS at an agreed message. Earlier writes are still
     * encrypted, and no close_notify is sent. Any other edit that removes TLS closes the channel. On the loop only.
     *
     * @throws IllegalStateException if the channel has no TLS stage, or its handshake has not succeeded
     */
    public static void stop(Channel<?> channel) {
        stage(channel).stop(channel);
    }

    private static TlsStage stage(Channel<?> channel) {
        TlsStage stage = channel.get(TlsStage.KEY);
        if (stage == null) {
            throw new IllegalStateException(channel + " has no TLS stage");
        }
        return stage;
    }
}
