package io.gyre.transport.uring;

/** What a request carries to its completions: a socket's generation and slot, and which of its requests this is. */
final class Token {
    static final long NONE = 0;

    /** The standing receive, or poll for input. */
    static final int READ = 1;

    /** The poll for room to send, for the end of a connect, or for a hang-up. */
    static final int WRITABLE = 2;

    static final int SEND = 3;
    static final int CANCEL_READ = 4;
    static final int CANCEL_WRITABLE = 5;

    /** The driver's own poll of its eventfd. */
    static final int WAKE_UP = 6;

    /** The kind takes the top byte, which the table of sockets leaves free. */
    private static final int KIND_SHIFT = Long.SIZE - Byte.SIZE;

    private Token() {}

    static long of(long identity, int kind) {
        return identity | ((long) kind << KIND_SHIFT);
    }

    static int kind(long token) {
        return (int) (token >>> KIND_SHIFT);
    }

    /** The token by which the table knows the socket. */
    static long identity(long token) {
        return token & ((1L << KIND_SHIFT) - 1);
    }
}
