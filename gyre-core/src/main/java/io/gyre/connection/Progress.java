package io.gyre.connection;

import io.gyre.driver.StreamSocket;

/**
 * When each direction of a connection last moved. A connection has one only while a timeout or a close asks.
 *
 * <p>The kernel can hold megabytes of output and take no more for minutes, while a slow peer reads all the time. So the
 * kernel's own count is sampled, and a fall in it is progress too.
 */
public final class Progress {
    /** How often a timeout samples the kernel's count in one period. It can be late by one such step. */
    private static final int SAMPLES_IN_A_PERIOD = 8;

    private long lastInput;
    private long lastOutput;
    private long undelivered;
    private long sentBytes;
    private boolean sentSinceSample;

    Progress(long lastTraffic, boolean hasSent) {
        lastInput = lastTraffic;
        lastOutput = lastTraffic;
        sentSinceSample = hasSent;
    }

    /**
     * The time between two samples for a timeout. It is never zero, or a simulated clock would stand still for ever.
     */
    public static long samplingStep(long period) {
        return Math.max(1, period / SAMPLES_IN_A_PERIOD);
    }

    /** The later of two times on a clock that may wrap. */
    public static long later(long first, long second) {
        return first - second > 0 ? first : second;
    }

    public long lastInput() {
        return lastInput;
    }

    public long lastOutput() {
        return lastOutput;
    }

    void inputMoved(long now) {
        lastInput = now;
    }

    /** The bytes that the kernel has taken since this record began. */
    long sentBytes() {
        return sentBytes;
    }

    void countSent(long bytes) {
        sentBytes += bytes;
    }

    void sent(long now) {
        lastOutput = now;
        sentSinceSample = true;
    }

    /** Takes a reading of {@link StreamSocket#undeliveredBytes()}. */
    void sample(long bytes, long now) {
        // After a send the two readings cannot be compared, and the peer gets the benefit of the doubt.
        boolean moved = sentSinceSample ? bytes > 0 || undelivered > 0 : bytes < undelivered;
        if (moved && bytes != StreamSocket.UNKNOWN) {
            lastOutput = now;
        }
        undelivered = bytes;
        sentSinceSample = false;
    }

    /** The last reading. */
    long undelivered() {
        return undelivered;
    }

    /** Whether another reading could differ from the last. */
    boolean isWorthSampling() {
        return sentSinceSample || undelivered > 0;
    }
}
