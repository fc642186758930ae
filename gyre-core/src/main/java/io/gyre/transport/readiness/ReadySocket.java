package io.gyre.transport.readiness;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Driver;
import io.gyre.driver.Socket;
import io.gyre.transport.socket.OnRawSocket;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketFaults;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/**
 * A socket's life on the readiness driver. Its state is one word of flags, as a loop may hold a million of these.
 *
 * @param <L> who gets its events
 */
abstract class ReadySocket<L extends Socket.Listener> implements OnRawSocket<L> {
    // What the poller has reported, and no call has yet disproved.
    static final int READABLE = Poller.READABLE;
    static final int WRITABLE = Poller.WRITABLE;
    static final int READ_UNTIL_EMPTY = Poller.READ_UNTIL_EMPTY;

    // What the socket is waiting for.
    static final int CONNECTING = Poller.CONNECTING;
    static final int READING = 1 << 4;
    static final int SENDING = 1 << 5;

    /** Connected, or listening. Before that a poller would report it as hung up, so it is not registered. */
    static final int ACTIVE = 1 << 6;

    static final int INPUT_ENDED = 1 << 7;

    /** The outcome of a connect is known, and the listener has yet to hear it. */
    static final int CONNECT_DONE = 1 << 8;

    /** The system had no memory for the send in flight, and will not announce when it has. */
    private static final int BACKING_OFF = 1 << 9;

    private static final int REGISTERED = 1 << 10;
    private static final int QUEUED = 1 << 11;
    private static final int DETACHING = 1 << 12;
    private static final int CLOSED = 1 << 13;

    /** The poller has let go of a socket that is closed or detaching, so its last event is due. */
    private static final int DEREGISTERED = 1 << 14;

    /** A check was asked for and has not been answered. */
    static final int CHECKING = 1 << 15;

    private static final int LEAVING = DETACHING | CLOSED;

    final RawSocket raw;

    private @Nullable ReadinessDriver driver;
    private @Nullable L listener;
    private int slot;
    private int flags;

    ReadySocket(RawSocket raw, int flags) {
        this.raw = raw;
        this.flags = flags;
    }

    /** Does what {@link #mayRead()} and {@link #mayWrite()} allow, within a budget. */
    abstract void serve() throws IOException;

    /** Deals with what was thrown while the open socket was served. It does not throw. */
    abstract void onFault(Throwable cause);

    /** Forgets the send in flight, whose memory is the caller's again. */
    void dropSend() {}

    /** Fires the events that are already decided, which a detaching socket still owes its listener. */
    void reportCompleted() {}

    boolean writes() {
        return true;
    }

    final boolean has(int flag) {
        return (flags & flag) != 0;
    }

    final void set(int flag) {
        flags |= flag;
    }

    final void clear(int flag) {
        flags &= ~flag;
    }

    final ReadinessDriver driver() {
        return requireNonNull(driver, "the socket has no loop");
    }

    final L listener() {
        return requireNonNull(listener);
    }

    final boolean isClosed() {
        return has(CLOSED);
    }

    final boolean isLeaving() {
        return has(LEAVING);
    }

    final boolean mayRead() {
        return (flags & (ACTIVE | READING | READABLE | INPUT_ENDED | LEAVING)) == (ACTIVE | READING | READABLE);
    }

    final boolean mayWrite() {
        return (flags & (WRITABLE | LEAVING)) == WRITABLE && has(SENDING | CONNECTING);
    }

    /** Refuses a send that the seam does not allow. */
    final void checkCanSend() throws IOException {
        if (has(LEAVING | SENDING)) {
            if (isClosed()) {
                throw new ClosedChannelException();
            }
            throw new IllegalStateException(has(SENDING) ? "a send is in flight" : "the socket is leaving its loop");
        }
    }

    /** Waits for room, after a send found none. */
    final void awaitRoom() {
        clear(WRITABLE);
        set(SENDING);
        updateInterest();
    }

    /** Has the send in flight tried again in a moment, after the system had no memory for it. */
    final void backOff() {
        if (!has(BACKING_OFF)) {
            set(BACKING_OFF);
            driver().retryLater(driver().slots.token(slot));
            updateInterest();
        }
    }

    final void retrySend() {
        clear(BACKING_OFF);
        set(WRITABLE);
        updateInterest();
    }

    final void sendFinished() {
        dropSend();
        clear(SENDING);
        updateInterest();
    }

    /** Call after changing what the socket waits for. */
    final void updateInterest() {
        if ((flags & (REGISTERED | LEAVING)) == REGISTERED) {
            boolean reads = (flags & (ACTIVE | READING | INPUT_ENDED)) == (ACTIVE | READING);
            boolean writes = has(SENDING) && !has(BACKING_OFF);
            driver().poller.interest(raw, (reads ? READABLE : 0) | (writes ? WRITABLE : 0) | (flags & CONNECTING));
        }
        enqueueIfDue();
    }

    private void enqueueIfDue() {
        if (!has(QUEUED)
                && (mayRead() || mayWrite() || has(DEREGISTERED | CONNECT_DONE | CHECKING))
                && driver != null) {
            set(QUEUED);
            driver.enqueue(this);
        }
    }

    final void ready(int events) {
        set(events);
        enqueueIfDue();
    }

    final void onDeregistered() {
        ready(DEREGISTERED);
    }

    final void takeTurn() {
        boolean lastTurn = has(DEREGISTERED);
        try {
            if (!isClosed()) {
                reportCompleted();
                serve();
            }
        } catch (Throwable e) {
            if (isClosed()) {
                SocketFaults.log("The listener of a closed socket threw", e);
            } else {
                onFault(e);
            }
        }
        if (lastTurn && driver != null) {
            leaveLoop();
        } else {
            clear(QUEUED);
            enqueueIfDue();
        }
    }

    // Another thread may own a detached socket as soon as its listener has heard, so nothing is touched afterwards.
    private void leaveLoop() {
        L last = listener();
        forgetDriver();
        SocketFaults.fireLastEvent(last, isClosed());
    }

    private void forgetDriver() {
        driver().slots.remove(slot);
        driver = null;
        listener = null;
        clear(READABLE | WRITABLE | READING | REGISTERED | QUEUED | DETACHING | DEREGISTERED | BACKING_OFF);
    }

    /** Starts to watch a socket that has become active or begun to connect, if it has a loop. */
    final void register() throws IOException {
        if (driver != null && !has(REGISTERED | LEAVING)) {
            driver.poller.register(raw, driver.slots.token(slot), writes());
            set(REGISTERED);
        }
        updateInterest();
    }

    @Override
    public final void attach(Driver to, L newListener) throws IOException {
        if (driver != null) {
            throw new IllegalStateException("the socket already has a loop");
        }
        if (!(to instanceof ReadinessDriver readiness)) {
            throw new IllegalArgumentException("the socket needs a loop of its own transport");
        }
        if (isClosed() || readiness.isClosed()) {
            throw new ClosedChannelException();
        }
        slot = readiness.slots.add(this);
        driver = readiness;
        listener = newListener;
        clear(READING);
        try {
            if (has(ACTIVE | CONNECTING)) {
                register();
            }
        } catch (Throwable e) {
            forgetDriver();
            throw e;
        }
    }

    @Override
    public final void setReading(boolean reading) {
        if (reading != has(READING)) {
            flags ^= READING;
            updateInterest();
        }
    }

    @Override
    public final void detach() {
        if (driver != null && !has(LEAVING)) {
            if (has(REGISTERED)) {
                driver.poller.deregister(raw);
            }
            beginLeaving(DETACHING);
        }
    }

    @Override
    public final void close() {
        if (!isClosed()) {
            deregisterIfShared();
            raw.close();
            clear(CONNECT_DONE);
            beginLeaving(CLOSED);
        }
    }

    /** epoll forgets a socket only when its last copy closes, and would go on waking this loop until then. */
    final void deregisterIfShared() {
        if (driver != null && (flags & (REGISTERED | LEAVING)) == REGISTERED && raw.isShared()) {
            driver.poller.deregister(raw);
            clear(REGISTERED);
        }
    }

    private void beginLeaving(int how) {
        if (driver != null && !has(LEAVING)) {
            driver.leave(this);
        }
        dropSend();
        clear(SENDING | CHECKING);
        set(how);
    }

    /** Closes with no event, as the driver is closing. */
    final void closeSilently() {
        forgetDriver();
        close();
    }

    @Override
    public final RawSocket raw() {
        return raw;
    }
}
