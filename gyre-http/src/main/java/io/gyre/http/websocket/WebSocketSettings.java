package io.gyre.http.websocket;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * What a WebSocket server or client offers, and what a peer may cost it. Immutable: start from {@link #DEFAULT}. Any
 * thread may use it.
 */
public final class WebSocketSettings {
    private static final int MIB = 1024 * 1024;
    private static final Pattern TOKEN = Pattern.compile("[-!#$%&'*+.^_`|~0-9A-Za-z]+");

    /** The settings that apply unless others are given. */
    public static final WebSocketSettings DEFAULT = new WebSocketSettings(
            16 * MIB, 1024, Duration.ofMinutes(5), Duration.ofSeconds(30), false, List.of(), _ -> false);

    private final int maxMessageBytes;
    private final int maxEmptyFragments;
    private final Duration messageTimeout;
    private final Duration heartbeat;
    private final boolean compression;
    private final List<String> subprotocols;
    private final Predicate<String> otherOrigins;

    private WebSocketSettings(
            int maxMessageBytes,
            int maxEmptyFragments,
            Duration messageTimeout,
            Duration heartbeat,
            boolean compression,
            List<String> subprotocols,
            Predicate<String> otherOrigins) {
        this.maxMessageBytes = maxMessageBytes;
        this.maxEmptyFragments = maxEmptyFragments;
        this.messageTimeout = messageTimeout;
        this.heartbeat = heartbeat;
        this.compression = compression;
        this.subprotocols = subprotocols;
        this.otherOrigins = otherOrigins;
    }

    /** {@return the largest message that may arrive, after inflation if it is compressed; 16 MiB by default} */
    public int maxMessageBytes() {
        return maxMessageBytes;
    }

    /** {@return how many empty frames a message may have before its last; 1,024 by default} */
    public int maxEmptyFragments() {
        return maxEmptyFragments;
    }

    /** {@return how long a message that has begun may take to arrive, pauses aside; 5 minutes by default} */
    public Duration messageTimeout() {
        return messageTimeout;
    }

    /** {@return the period: a peer that is silent for a whole one is pinged, and has one to answer; 30 s by default} */
    public Duration heartbeat() {
        return heartbeat;
    }

    /** {@return whether permessage-deflate is offered or accepted; off by default} */
    public boolean compression() {
        return compression;
    }

    /** {@return the subprotocols that this end speaks, the preferred first; none by default} */
    public List<String> subprotocols() {
        return subprotocols;
    }

    /**
     * {@return the test of an {@code Origin} that is not the request's own host; by default none passes} A browser
     * sends its cookies along for any site's page, so only this keeps other sites out. A client does not use it.
     */
    public Predicate<String> otherOrigins() {
        return otherOrigins;
    }

    /** {@return these settings with another {@link #maxMessageBytes()}, of at most 1 GiB} */
    public WebSocketSettings withMaxMessageBytes(int bytes) {
        return new WebSocketSettings(
                requireMessageLimit(bytes),
                maxEmptyFragments,
                messageTimeout,
                heartbeat,
                compression,
                subprotocols,
                otherOrigins);
    }

    static int requireMessageLimit(int bytes) {
        if (bytes < 1 || bytes > 1024 * MIB) {
            throw new IllegalArgumentException("maxMessageBytes must be from 1 to 1 GiB, and not " + bytes);
        }
        return bytes;
    }

    /** {@return these settings with another {@link #maxEmptyFragments()}} */
    public WebSocketSettings withMaxEmptyFragments(int count) {
        if (count < 0) {
            throw new IllegalArgumentException("maxEmptyFragments must not be negative: " + count);
        }
        return new WebSocketSettings(
                maxMessageBytes, count, messageTimeout, heartbeat, compression, subprotocols, otherOrigins);
    }

    /** {@return these settings with another {@link #messageTimeout()}, or with none if it is zero} */
    public WebSocketSettings withMessageTimeout(Duration timeout) {
        requireNotNegative("messageTimeout", timeout);
        return new WebSocketSettings(
                maxMessageBytes, maxEmptyFragments, timeout, heartbeat, compression, subprotocols, otherOrigins);
    }

    /** {@return these settings with another {@link #heartbeat()}, or with none if it is zero} */
    public WebSocketSettings withHeartbeat(Duration period) {
        requireNotNegative("heartbeat", period);
        return new WebSocketSettings(
                maxMessageBytes, maxEmptyFragments, messageTimeout, period, compression, subprotocols, otherOrigins);
    }

    private static void requireNotNegative(String name, Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException(name + " must not be negative: " + duration);
        }
    }

    /** {@return these settings with {@link #compression()} on or off} */
    public WebSocketSettings withCompression(boolean on) {
        return new WebSocketSettings(
                maxMessageBytes, maxEmptyFragments, messageTimeout, heartbeat, on, subprotocols, otherOrigins);
    }

    /**
     * {@return these settings with other {@link #subprotocols()}}
     *
     * @throws IllegalArgumentException if a name is repeated, or is not an HTTP token
     */
    public WebSocketSettings withSubprotocols(String... names) {
        List<String> list = List.of(names);
        for (int i = 0; i < names.length; i++) {
            if (!TOKEN.matcher(names[i]).matches() || list.indexOf(names[i]) < i) {
                throw new IllegalArgumentException("the subprotocol at index " + i + " is repeated, or is not a token");
            }
        }
        return new WebSocketSettings(
                maxMessageBytes, maxEmptyFragments, messageTimeout, heartbeat, compression, list, otherOrigins);
    }

    /** {@return these settings with other {@link #otherOrigins()}} The test gets text such as "https://example.com". */
    public WebSocketSettings withOtherOrigins(Predicate<String> allowed) {
        requireNonNull(allowed, "allowed");
        return new WebSocketSettings(
                maxMessageBytes, maxEmptyFragments, messageTimeout, heartbeat, compression, subprotocols, allowed);
    }
}
