package io.gyre.transport.uring;

/** What a request carries to its completions: a socket's generation and slot, and which of its requests this is. */
final class Token {
    static final long NONE = 0;

    /** The standing receive, accept, or poll for input. */
    static final int READ = 1;

    /** The poll for room to send, for the end of a connect, or for a hang-up. */
    static final int WRITABLE = 2;

    static final int SEND = 3;
    static final int CANCEL_READ = 4;
    static final int CANCEL_WRITABLE = 5;

    /** The driver's own poll of its eventfd. This kind is a whole token. */
    static final int WAKE_UP = 6;

    private static final int KIND_BITS = 3;

    private Token() {}

    /** A socket's identity, to which a kind is added. */
    static long of(int generation, int slot) {
        return (long) generation << Integer.SIZE | (long) slot << KIND_BITS;
    }

    static int kind(long token) {
        return (int) token & ((1 << KIND_BITS) - 1);
    }

    static int slot(long token) {
        return (int) token >>> KIND_BITS;
    }

    static long identity(long token) {
        return token - kind(token);
    }
}
