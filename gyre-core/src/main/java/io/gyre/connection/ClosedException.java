package io.gyre.connection;

import java.nio.channels.ClosedChannelException;

/** The JDK's type, with a message. Every close makes one, so it does without a stack trace. */
public final class ClosedException extends ClosedChannelException {
    private static final long serialVersionUID = 1;

    @Override
    public String getMessage() {
        return "the channel is closed, or its output has ended";
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
        return this;
    }
}
