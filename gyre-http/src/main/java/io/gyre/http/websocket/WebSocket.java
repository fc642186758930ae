package io.gyre.http.websocket;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.AttributeKey;
import io.gyre.channel.Channel;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a WebSocket has that other channels lack. Messages go through the channel itself, and so do the usual ways to end:
 * {@link Channel#close()} and {@link Channel#shutdownOutput()} send a close frame, and the peer's close frame is the end
 * of input. Any thread may call any method.
 */
public final class WebSocket {
    static final AttributeKey<WebSocket> KEY = new AttributeKey<>("WebSocket");

    private final Session session;
    private final Channel<?> channel;
    private final @Nullable String subprotocol;
    private final boolean compressed;

    WebSocket(Session session, Channel<?> channel, @Nullable String subprotocol, boolean compressed) {
        this.session = session;
        this.channel = channel;
        this.subprotocol = subprotocol;
        this.compressed = compressed;
    }

    /**
     * {@return the WebSocket of a channel, also after it has closed}
     *
     * @throws IllegalArgumentException if the channel is not one
     */
    public static WebSocket of(Channel<?> channel) {
        WebSocket webSocket = channel.get(KEY);
        if (webSocket == null) {
            throw new IllegalArgumentException(channel + " is not a WebSocket");
        }
        return webSocket;
    }

    /** {@return the subprotocol that the handshake agreed on, or null if none} */
    public @Nullable String subprotocol() {
        return subprotocol;
    }

    /** {@return whether the handshake agreed on compression} */
    public boolean isCompressed() {
        return compressed;
    }

    /** {@return what the peer's close frame said, or null if none has arrived} A browser reports the latter as 1006. */
    public @Nullable CloseStatus peerStatus() {
        return session.closing().peerStatus();
    }

    /** Like {@link Channel#close()}, with the status to send, unless the close frame already has one. */
    public LoopFuture<@Nullable Void> close(CloseStatus status) {
        session.closing().propose(requireNonNull(status, "status"));
        return channel.close();
    }

    /**
     * Sends a ping behind what was written. The future gives the time until its pong, and fails if the channel closes
     * first.
     */
    public LoopFuture<Duration> ping() {
        Promise<Duration> roundTrip = channel.loop().newPromise();
        session.ping(roundTrip);
        return roundTrip;
    }

    /** Replaces {@link WebSocketSettings#maxMessageBytes()} for this channel, from the next frame on. */
    public void setMaxMessageBytes(int bytes) {
        session.decoder().setMaxMessageBytes(WebSocketSettings.requireMessageLimit(bytes));
    }
}
