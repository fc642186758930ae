package io.gyre.channel;

import io.gyre.connection.ConnectionState;
import io.gyre.connection.Waiters;

/** What users wait for on one connection. It is made at the first wait, as most connections never have one. */
record ChannelFutures(Waiters writable, Waiters outputEnded, Waiters upgradedOrClosed, Waiters closed) {
    ChannelFutures() {
        this(new Waiters(), new Waiters(), new Waiters(), new Waiters());
    }

    /** No more writes are taken, and the output may have ended or been lost. */
    void outputClosed(ConnectionState state) {
        writable.finish(state.closedError());
        if (state.hasOutputEnded()) {
            outputEnded.finish(null);
        } else if (state.isOutputLost()) {
            outputEnded.finish(state.closedError());
        }
    }

    void connectionClosed(ConnectionState state) {
        outputClosed(state);
        outputEnded.finish(state.cause());
        upgradedOrClosed.finish(null);
        closed.finish(state.cause());
    }
}
