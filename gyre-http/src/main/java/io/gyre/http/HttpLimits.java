package io.gyre.http;

import java.time.Duration;
import java.util.function.Consumer;

/**
 * What a peer's messages may cost. Immutable: start from {@link #DEFAULT}. Any thread may use it. The codecs apply the
 * first four limits only.
 */
public final class HttpLimits {
    private static final int KIB = 1024;
    private static final int LARGEST = KIB * KIB * KIB;

    /** A time that is as good as none, and still fits the loop's clock. */
    private static final Duration LONGEST = Duration.ofDays(36_500);

    /** The limits that apply unless others are given. */
    public static final HttpLimits DEFAULT = new HttpLimits(new Draft());

    private final int maxHeadBytes;
    private final int maxHeaders;
    private final int maxChunkExtensionBytes;
    private final int maxPipelinedRequests;
    private final int maxWholeBodyBytes;
    private final int maxDiscardedBytes;
    private final int maxPipelinedBytes;
    private final int minBodyRate;
    private final Duration headTimeout;
    private final Duration bodyTimeout;
    private final Duration writeTimeout;
    private final Duration idleTimeout;

    /** Limits that are being changed. */
    private static final class Draft {
        private int maxHeadBytes = 128 * KIB;
        private int maxHeaders = 1024;
        private int maxChunkExtensionBytes = 16 * KIB;
        private int maxPipelinedRequests = 1024;
        private int maxWholeBodyBytes = 16 * KIB * KIB;
        private int maxDiscardedBytes = 256 * KIB;
        private int maxPipelinedBytes = 64 * KIB;
        private int minBodyRate = 256;
        private Duration headTimeout = Duration.ofSeconds(30);
        private Duration bodyTimeout = Duration.ofSeconds(30);
        private Duration writeTimeout = Duration.ofSeconds(60);
        private Duration idleTimeout = Duration.ofSeconds(75);
    }

    private HttpLimits(Draft draft) {
        maxHeadBytes = draft.maxHeadBytes;
        maxHeaders = draft.maxHeaders;
        maxChunkExtensionBytes = draft.maxChunkExtensionBytes;
        maxPipelinedRequests = draft.maxPipelinedRequests;
        maxWholeBodyBytes = draft.maxWholeBodyBytes;
        maxDiscardedBytes = draft.maxDiscardedBytes;
        maxPipelinedBytes = draft.maxPipelinedBytes;
        minBodyRate = draft.minBodyRate;
        headTimeout = draft.headTimeout;
        bodyTimeout = draft.bodyTimeout;
        writeTimeout = draft.writeTimeout;
        idleTimeout = draft.idleTimeout;
    }

    private HttpLimits with(Consumer<Draft> change) {
        Draft draft = new Draft();
        draft.maxHeadBytes = maxHeadBytes;
        draft.maxHeaders = maxHeaders;
        draft.maxChunkExtensionBytes = maxChunkExtensionBytes;
        draft.maxPipelinedRequests = maxPipelinedRequests;
        draft.maxWholeBodyBytes = maxWholeBodyBytes;
        draft.maxDiscardedBytes = maxDiscardedBytes;
        draft.maxPipelinedBytes = maxPipelinedBytes;
        draft.minBodyRate = minBodyRate;
        draft.headTimeout = headTimeout;
        draft.bodyTimeout = bodyTimeout;
        draft.writeTimeout = writeTimeout;
        draft.idleTimeout = idleTimeout;
        change.accept(draft);
        return new HttpLimits(draft);
    }

    /**
     * {@return the longest head, from its first line to its blank one, and the longest trailers; 128 KiB by default}
     */
    public int maxHeadBytes() {
        return maxHeadBytes;
    }

    /** {@return the most fields in a head, or in trailers; 1,024 by default} */
    public int maxHeaders() {
        return maxHeaders;
    }

    /**
     * {@return the longest extensions of one chunk, and the most by which all those of a body may outweigh its data;
     * 16 KiB by default}
     */
    public int maxChunkExtensionBytes() {
        return maxChunkExtensionBytes;
    }

    /**
     * {@return how many requests the server's codec decodes behind one that is unanswered; 1,024 by default} An {@link
     * HttpServer} decodes none, and has {@link #maxPipelinedBytes()} instead.
     */
    public int maxPipelinedRequests() {
        return maxPipelinedRequests;
    }

    /** {@return the most that {@link Body#readAll()} takes; 16 MiB by default} A body that is streamed has no limit. */
    public int maxWholeBodyBytes() {
        return maxWholeBodyBytes;
    }

    /** {@return the most of an unread body that is read and dropped to keep its connection; 256 KiB by default} */
    public int maxDiscardedBytes() {
        return maxDiscardedBytes;
    }

    /**
     * {@return how much of the requests behind the one being served may arrive before reading stops; 64 KiB by
     * default}
     */
    public int maxPipelinedBytes() {
        return maxPipelinedBytes;
    }

    /**
     * {@return the bytes a second at which a request's body must arrive; 256 by default, and 0 for any rate} A body may
     * fall behind that by {@link #bodyTimeout()}, and earns nothing by being ahead. Only a server applies it.
     */
    public int minBodyRate() {
        return minBodyRate;
    }

    /** {@return how long a request's head may take from its first byte to its last; 30 s by default} */
    public Duration headTimeout() {
        return headTimeout;
    }

    /** {@return how long a peer's body may stand still while this end is ready for more; 30 s by default} */
    public Duration bodyTimeout() {
        return bodyTimeout;
    }

    /** {@return how long a peer may take none of a message that waits for it; 60 s by default} */
    public Duration writeTimeout() {
        return writeTimeout;
    }

    /** {@return how long a server keeps a connection that has no request; 75 s by default} */
    public Duration idleTimeout() {
        return idleTimeout;
    }

    /** {@return these limits with another {@link #maxHeadBytes()}} */
    public HttpLimits withMaxHeadBytes(int bytes) {
        return with(draft -> draft.maxHeadBytes = size("maxHeadBytes", bytes));
    }

    /** {@return these limits with another {@link #maxHeaders()}} */
    public HttpLimits withMaxHeaders(int count) {
        return with(draft -> draft.maxHeaders = size("maxHeaders", count));
    }

    /** {@return these limits with another {@link #maxChunkExtensionBytes()}} */
    public HttpLimits withMaxChunkExtensionBytes(int bytes) {
        return with(draft -> draft.maxChunkExtensionBytes = size("maxChunkExtensionBytes", bytes));
    }

    /** {@return these limits with another {@link #maxPipelinedRequests()}} */
    public HttpLimits withMaxPipelinedRequests(int count) {
        return with(draft -> draft.maxPipelinedRequests = size("maxPipelinedRequests", count));
    }

    /** {@return these limits with another {@link #maxWholeBodyBytes()}} */
    public HttpLimits withMaxWholeBodyBytes(int bytes) {
        return with(draft -> draft.maxWholeBodyBytes = size("maxWholeBodyBytes", bytes));
    }

    /** {@return these limits with another {@link #maxDiscardedBytes()}} */
    public HttpLimits withMaxDiscardedBytes(int bytes) {
        return with(draft -> draft.maxDiscardedBytes = size("maxDiscardedBytes", bytes));
    }

    /** {@return these limits with another {@link #maxPipelinedBytes()}} */
    public HttpLimits withMaxPipelinedBytes(int bytes) {
        return with(draft -> draft.maxPipelinedBytes = size("maxPipelinedBytes", bytes));
    }

    /** {@return these limits with another {@link #minBodyRate()}} */
    public HttpLimits withMinBodyRate(int bytesPerSecond) {
        return with(draft -> draft.minBodyRate = size("minBodyRate", bytesPerSecond));
    }

    /** {@return these limits with another {@link #headTimeout()}} */
    public HttpLimits withHeadTimeout(Duration timeout) {
        return with(draft -> draft.headTimeout = time("headTimeout", timeout));
    }

    /** {@return these limits with another {@link #bodyTimeout()}} */
    public HttpLimits withBodyTimeout(Duration timeout) {
        return with(draft -> draft.bodyTimeout = time("bodyTimeout", timeout));
    }

    /** {@return these limits with another {@link #writeTimeout()}} */
    public HttpLimits withWriteTimeout(Duration timeout) {
        return with(draft -> draft.writeTimeout = time("writeTimeout", timeout));
    }

    /** {@return these limits with another {@link #idleTimeout()}} */
    public HttpLimits withIdleTimeout(Duration timeout) {
        return with(draft -> draft.idleTimeout = time("idleTimeout", timeout));
    }

    private static int size(String name, int value) {
        if (value < 0 || value > LARGEST) {
            throw new IllegalArgumentException(name + " must be from 0 to " + LARGEST + ", and is " + value);
        }
        return value;
    }

    private static Duration time(String name, Duration value) {
        if (!value.isPositive()) {
            throw new IllegalArgumentException(name + " must be positive, and is " + value);
        }
        return value.compareTo(LONGEST) < 0 ? value : LONGEST;
    }
}
