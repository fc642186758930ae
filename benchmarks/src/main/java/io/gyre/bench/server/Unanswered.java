package io.gyre.bench.server;

import java.io.IOException;

/** The five-stage pipeline's quota on a connection's unanswered requests. */
final class Unanswered {
    private static final int MOST = 1000;

    private int count;

    void add() throws IOException {
        if (++count > MOST) {
            throw new IOException("more than " + MOST + " requests are unanswered");
        }
    }

    void remove() {
        count--;
    }
}
