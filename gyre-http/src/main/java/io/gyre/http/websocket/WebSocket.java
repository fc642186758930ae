package io.gyre.http.websocket;

import static java.util.Objects.requireNonNull;

import io.gyre.channel.AttributeKey;
import io.gyre.channel.Channel;
import io.gyre.channel.Initializer;
import io.gyre.http.Headers;
import io.gyre.http.HttpClient;
import io.gyre.http.Reply;
import io.gyre.http.Request;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Opens WebSockets, and gives an open one what other channels lack. Any thread may call any method.
 *
 * {@snippet :
 * HttpServer echo = HttpServer.of((request, exchange) ->
 *         WebSocket.accept(request, pipeline -> pipeline.handle(Channel::write)));
 * }
 *
 * <p>Messages go through the channel itself, and so do the usual ways to end: {@link Channel#close()} and {@link
 * Channel#shutdownOutput()} send a close frame, and the peer's close frame is the end of input.
 */
public final class WebSocket {
    static final AttributeKey<WebSocket> KEY = new AttributeKey<>("WebSocket");

    private final Session session;
    private final Channel<?> channel;
    private final Agreement agreement;

    WebSocket(Session session, Channel<?> channel, Agreement agreement) {
        this.session = session;
        this.channel = channel;
        this.agreement = agreement;
    }

    /** {@return whether a request asks for a WebSocket, rightly or not} It lets one path serve a page as well. */
    public static boolean isRequested(Request request) {
        return request.headers().hasToken("Upgrade", "websocket");
    }

    /** Like {@link #accept(Request, WebSocketSettings, Initializer)}, with the default settings. */
    public static <W> Reply accept(Request request, Initializer<Message, Message, W> initializer) {
        return accept(request, WebSocketSettings.DEFAULT, initializer);
    }

    /**
     * {@return the reply that opens a WebSocket, or a {@link io.gyre.http.Response} that says why the request cannot}
     *
     * @param initializer ends the new pipeline, on the connection's loop; it is not called after a refusal
     */
    public static <W> Reply accept(
            Request request, WebSocketSettings settings, Initializer<Message, Message, W> initializer) {
        return accept(request, settings, Headers.EMPTY, initializer);
    }

    /**
     * Like {@link #accept(Request, WebSocketSettings, Initializer)}, with more headers for the 101, such as a cookie.
     *
     * @throws IllegalArgumentException if one of them is the handshake's own
     */
    public static <W> Reply accept(
            Request request,
            WebSocketSettings settings,
            Headers headers,
            Initializer<Message, Message, W> initializer) {
        Handshakes.requireNoneOwned(headers);
        return ServerHandshake.answer(
                request, requireNonNull(settings, "settings"), headers, requireNonNull(initializer, "initializer"));
    }

    /** Like {@link #connect(EventLoopGroup, String, WebSocketSettings, Initializer)}, with the default settings. */
    public static <W> LoopFuture<Channel<W>> connect(
            EventLoopGroup group, String url, Initializer<Message, Message, W> initializer) {
        return connect(group, url, WebSocketSettings.DEFAULT, initializer);
    }

    /**
     * Like {@link #connect(HttpClient, Request, WebSocketSettings, Initializer)}, through a default client that is made
     * for this call. For {@code wss} that loads the system's authorities, so share a client among many connections.
     *
     * @throws IllegalArgumentException if the URL is not {@code ws} or {@code wss}, or has a user or a fragment
     */
    public static <W> LoopFuture<Channel<W>> connect(
            EventLoopGroup group,
            String url,
            WebSocketSettings settings,
            Initializer<Message, Message, W> initializer) {
        return Dialer.connect(
                group, url, requireNonNull(settings, "settings"), requireNonNull(initializer, "initializer"));
    }

    /**
     * Opens a WebSocket to a client's server, within the client's timeout. The connection then leaves the client, and
     * is yours to close. Besides the failures of any call, the future can fail with an {@link UpgradeRefusedException},
     * or with a {@link java.net.ProtocolException} if the server's 101 is wrong. Cancelling it ends the attempt.
     *
     * @param request a GET, with any headers of your own
     * @param initializer ends the new pipeline, on the connection's loop
     * @throws IllegalArgumentException if the request is not a GET, has a body, or has one of the handshake's own
     *     headers
     */
    public static <W> LoopFuture<Channel<W>> connect(
            HttpClient client,
            Request request,
            WebSocketSettings settings,
            Initializer<Message, Message, W> initializer) {
        return Dialer.connect(
                client, request, requireNonNull(settings, "settings"), requireNonNull(initializer, "initializer"));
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
        return agreement.subprotocol();
    }

    /** Whether the handshake agreed on compression. */
    boolean isCompressed() {
        return agreement.deflate() != null;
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
        Promise<Duration> roundTrip = channel.newPromise();
        session.ping(roundTrip);
        return roundTrip;
    }

    /** Replaces {@link WebSocketSettings#maxMessageBytes()} for this channel, from the next frame on. */
    public void setMaxMessageBytes(int bytes) {
        session.decoder().setMaxMessageBytes(WebSocketSettings.requireMessageLimit(bytes));
    }
}
