package io.gyre.channel;

import io.gyre.connection.SendLimits;
import io.gyre.loop.internal.Require;
import java.time.Duration;

/**
 * What a connection may cost. Immutable: start from {@link #DEFAULT}, and give the result to a bootstrap or to {@link
 * Channel#setLimits}. Any thread may use it.
 */
public final class Limits {
    private static final int KIB = 1024;
    private static final int MIB = 1024 * KIB;
    private static final int LARGEST_INPUT = 1024 * MIB;

    /** The limits that a channel has unless it is given others. */
    public static final Limits DEFAULT = new Limits(
            MIB, 4 * MIB, new SendLimits(64 * MIB, 64 * KIB, 256 * KIB, Duration.ofSeconds(30), Duration.ofSeconds(2)));

    private final int maxFrameBytes;
    private final int maxUnreadBytes;
    private final SendLimits sending;

    private Limits(int maxFrameBytes, int maxUnreadBytes, SendLimits sending) {
        this.maxFrameBytes = maxFrameBytes;
        this.maxUnreadBytes = maxUnreadBytes;
        this.sending = sending;
    }

    private Limits withSending(long queued, long low, long high, Duration timeout, Duration linger) {
        return new Limits(maxFrameBytes, maxUnreadBytes, new SendLimits(queued, low, high, timeout, linger));
    }

    SendLimits forSending() {
        return sending;
    }

    /** {@return the longest line or frame; 1 MiB by default} */
    public int maxFrameBytes() {
        return maxFrameBytes;
    }

    /** {@return the most input that may be offered and left unread; 4 MiB by default, or one frame if larger} */
    public int maxUnreadBytes() {
        return maxUnreadBytes;
    }

    /** {@return the most that may wait to be sent, file regions aside; 64 MiB by default} */
    public long maxQueuedBytes() {
        return sending.maxQueuedBytes();
    }

    /** {@return the size to which the write queue must drain for a channel to be writable again; 64 KiB by default} */
    public long lowWaterMark() {
        return sending.lowWaterMark();
    }

    /** {@return the size of write queue above which a channel is not writable; 256 KiB by default} */
    public long highWaterMark() {
        return sending.highWaterMark();
    }

    /** {@return how long a close waits without progress before it gives up; 30 s by default} */
    public Duration closeTimeout() {
        return sending.closeTimeout();
    }

    /**
     * {@return how long a close waits for the peer's end after delivery, so that no reset destroys the last reply; 2 s
     * by default}
     */
    public Duration closeLinger() {
        return sending.closeLinger();
    }

    /** {@return these limits with another {@link #maxFrameBytes()}, of at most 1 GiB} */
    public Limits withMaxFrameBytes(int bytes) {
        Require.between("maxFrameBytes", bytes, 1, LARGEST_INPUT);
        return new Limits(bytes, maxUnreadBytes, sending);
    }

    /** {@return these limits with another {@link #maxUnreadBytes()}, of at most 1 GiB} */
    public Limits withMaxUnreadBytes(int bytes) {
        Require.between("maxUnreadBytes", bytes, 1, LARGEST_INPUT);
        return new Limits(maxFrameBytes, bytes, sending);
    }

    /** {@return these limits with another {@link #maxQueuedBytes()}} Keep it well above the high water mark. */
    public Limits withMaxQueuedBytes(long bytes) {
        Require.between("maxQueuedBytes", bytes, 1, Long.MAX_VALUE);
        return withSending(bytes, lowWaterMark(), highWaterMark(), closeTimeout(), closeLinger());
    }

    /** {@return these limits with other water marks} */
    public Limits withWaterMarks(long low, long high) {
        Require.between("highWaterMark", high, 0, Long.MAX_VALUE);
        Require.between("lowWaterMark", low, 0, high);
        return withSending(maxQueuedBytes(), low, high, closeTimeout(), closeLinger());
    }

    /** {@return these limits with another {@link #closeTimeout()}} */
    public Limits withCloseTimeout(Duration timeout) {
        Require.positive("closeTimeout", timeout);
        return withSending(maxQueuedBytes(), lowWaterMark(), highWaterMark(), timeout, closeLinger());
    }

    /** {@return these limits with another {@link #closeLinger()}, which may be zero} */
    public Limits withCloseLinger(Duration linger) {
        Require.notNegative("closeLinger", linger);
        return withSending(maxQueuedBytes(), lowWaterMark(), highWaterMark(), closeTimeout(), linger);
    }

    /**
     * Refuses a frame that is, or has already grown, longer than {@link #maxFrameBytes()}. For decoders. A negative
     * length is refused too, since it is an unsigned one that has overflowed. Only -1 passes, which many protocols
     * send for "no value"; so a decoder of 64-bit lengths refuses that one itself. A length that passes fits an int.
     */
    public void checkFrame(long bytes) throws LimitExceededException {
        if (bytes < -1) {
            throw new LimitExceededException(
                    "the length of a line or frame overflowed and", bytes, "maxFrameBytes", maxFrameBytes);
        }
        if (bytes > maxFrameBytes) {
            throw new LimitExceededException("the length of a line or frame", bytes, "maxFrameBytes", maxFrameBytes);
        }
    }
}
