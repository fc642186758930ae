package io.gyre.driver;

import java.io.IOException;
import java.nio.file.Path;

/** One loop's access to a network. Only that loop calls it, except where a method says otherwise. */
public interface Driver {
    /** The timeout that never expires. */
    long FOREVER = Long.MAX_VALUE;

    /** Binds the driver to the calling thread, before any other use there. */
    void start() throws IOException;

    /**
     * Submits what was asked for and collects events, without firing any. It waits up to the timeout only if there is
     * nothing to dispatch, counting what the driver itself has put off. It may return early for no reason.
     *
     * @param timeoutNanos 0 not to wait, or {@link #FOREVER}
     * @return whether there is anything to dispatch
     * @throws IOException if the driver is broken for good
     */
    boolean await(long timeoutNanos) throws IOException;

    /** Whether the started driver can time the few microseconds of a {@link #gather}. */
    default boolean canGather() {
        return false;
    }

    /**
     * Like {@link #await}, but waits out the time even though there are events, so that more of them share a turn. It
     * may stop once it has enough.
     */
    default boolean gather(long nanos, int enough) throws IOException {
        return await(nanos);
    }

    /**
     * Whether the next {@link #await} begins by making sends that were put off. Its time is then work, and not sleep.
     */
    default boolean hasDeferredSends() {
        return false;
    }

    /** Fires a bounded number of events at their listeners. */
    void dispatch();

    /** Ends the current {@link #await}, or the next. Any thread may call it at any time, also during or after close. */
    void wakeUp();

    /** Opens a file for {@link StreamSocket#sendFile}. */
    OpenFile openFile(Path path) throws IOException;

    /** The pooled memory that the driver holds for receives to come, which no connection has leaked. */
    default long reservedBytes() {
        return 0;
    }

    /** How many times the driver has replaced a broken selector. */
    default long rebuilds() {
        return 0;
    }

    /**
     * Closes the sockets still attached, with no events, and frees everything. When it returns, the kernel uses no
     * segment of a send any more. Any thread may close a driver that never started.
     */
    void close();
}
