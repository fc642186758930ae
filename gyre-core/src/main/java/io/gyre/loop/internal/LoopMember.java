package io.gyre.loop.internal;

/**
 * Something with a socket that lives on a loop, and that the loop must see out before it ends. All calls come on the
 * loop. A class, so that the loop can keep its place in it: there is one for every connection.
 */
public abstract class LoopMember {
    /** The place in the loop's list, or -1. */
    int index = -1;

    boolean flushRequested;
    boolean toldToShutDown;
    boolean toldToAbort;

    /** The loop's flush phase, after a request. A request made during it is served before the loop sleeps. */
    protected abstract void flush();

    /** A graceful shutdown has begun: finish, close and leave. Called at most once. */
    protected abstract void shutdown();

    /** Time is up, or the loop has died: drop everything and close the socket. */
    protected abstract void abandon(Throwable cause);

    /** The driver has closed and the socket's {@code closed} event will never come: finish as if it had. */
    protected abstract void forceClosed();
}
