package io.gyre.channel;

import java.net.SocketTimeoutException;

/**
 * What {@link Channel#setTimeout} can watch. Any byte is progress, so a slow but moving transfer never times out. Any
 * thread may use it.
 */
public enum Timeout {
    /** Nothing was received. It stands still while reading is paused, and ends with the input. */
    READ,

    /** Bytes are queued and the peer took none. */
    WRITE,

    /** Nothing was received and nothing was sent. */
    IDLE;

    SocketTimeoutException expiredOn(Channel<?> channel) {
        return new SocketTimeoutException(describe() + " on " + channel);
    }

    private String describe() {
        return switch (this) {
            case READ -> "nothing was received within the read timeout";
            case WRITE -> "the peer took no bytes within the write timeout";
            case IDLE -> "nothing was received or sent within the idle timeout";
        };
    }
}
