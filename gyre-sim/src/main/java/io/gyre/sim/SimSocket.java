package io.gyre.sim;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Driver;
import io.gyre.driver.Socket;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.nio.channels.ClosedChannelException;
import org.jspecify.annotations.Nullable;

/** What simulated sockets share: options, an address, a loop, and closing in two phases. */
abstract class SimSocket<L extends Socket.Listener> implements Socket<L> {
    static final int READS_IN_A_TURN = 16;

    private static final int MOST_READS_AFTER_STOP = 3;

    final Machine machine;
    final World world;
    final ProtocolFamily family;
    final Options options;

    @Nullable
    SocketAddress local;

    boolean reading;

    private final Ports ports;
    private @Nullable SimDriver driver;
    private @Nullable L listener;
    private int readsAfterStop;
    private boolean detaching;
    private boolean closing;

    SimSocket(Machine machine, ProtocolFamily family, Ports ports, Options options) {
        this.machine = machine;
        this.family = family;
        this.ports = ports;
        this.options = options;
        world = machine.world;
        machine.sockets.add(this);
    }

    /** Fires the events that are due, but for the last. */
    abstract void fire(L to);

    /** Whether a read would yield anything. */
    abstract boolean hasInput();

    /** Forgets the send in flight and the check that is unanswered, if there are any. */
    abstract void dropRequests();

    /** Does what closing the descriptor does. */
    abstract void release();

    abstract String describe();

    boolean sharesPort() {
        return options.isOn("SO_REUSEPORT");
    }

    final boolean isUnix() {
        return family == StandardProtocolFamily.UNIX;
    }

    final boolean isClosing() {
        return closing;
    }

    /** Whether it has a loop, and is staying there. */
    final boolean isAttached() {
        return driver != null && !detaching;
    }

    final SimDriver driver() {
        return requireNonNull(driver, "the socket is not attached");
    }

    /** Something has happened that the listener may have to hear of. */
    final void changed() {
        if (driver != null) {
            driver.ready(this);
        }
    }

    /** Whether one more read may be reported now. */
    final boolean takeRead() {
        if (closing || !machine.isUp() || !hasInput() || (!reading && readsAfterStop == 0)) {
            return false;
        }
        readsAfterStop = Math.max(0, readsAfterStop - 1);
        return true;
    }

    final void dispatch() {
        L to = listener;
        if (to == null) {
            return;
        }
        if (closing) {
            destroy();
            to.closed();
        } else if (detaching && !world.dice.chance(world.faults.lateCompletions / 2)) {
            dropRequests();
            leaveLoop();
            to.detached();
        } else {
            fireOrFail(to);
            if (detaching || ((reading || readsAfterStop > 0) && hasInput())) {
                changed();
            }
        }
    }

    private void fireOrFail(L to) {
        try {
            fire(to);
        } catch (AssertionError e) {
            world.clock.fail(e);
        } catch (RuntimeException | Error e) {
            machine.log("the work for a socket threw " + e.getClass().getName());
            fail(to, e);
        }
    }

    /** Does what a driver does when its work for this socket, or the listener, has thrown. */
    void fail(L to, Throwable cause) {
        if (!closing) {
            to.failed(cause);
            abort();
        }
    }

    /** Only a stream has more to do than to close. */
    void abort() {
        close();
    }

    final void destroy() {
        closing = true;
        leaveLoop();
        machine.sockets.remove(this);
        if (local != null) {
            ports.release(this, local);
        }
        release();
    }

    private void leaveLoop() {
        if (driver != null) {
            driver.attached.remove(this);
        }
        driver = null;
        listener = null;
        reading = false;
        readsAfterStop = 0;
        detaching = false;
    }

    final void requireOpen() throws ClosedChannelException {
        if (closing) {
            throw new ClosedChannelException();
        }
    }

    @Override
    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        requireOpen();
        options.set(option, value);
    }

    @Override
    public final <T> T getOption(SocketOption<T> option) throws IOException {
        requireOpen();
        return options.get(option);
    }

    final void bindTo(SocketAddress address) throws IOException {
        requireOpen();
        Addresses.check("bind to", address, family);
        if (local != null) {
            throw new SocketException(Addresses.failed("bind to", address, "the socket is already bound"));
        }
        local = ports.bind(this, address);
    }

    @Override
    public @Nullable SocketAddress localAddress() {
        return local;
    }

    @Override
    public final void attach(Driver to, L events) throws IOException {
        requireOpen();
        if (!(to instanceof SimDriver simulated) || simulated.machine != machine) {
            throw new SocketException("a socket of " + machine.host + " cannot move to a group of another host");
        }
        driver = simulated;
        listener = events;
        reading = false;
        readsAfterStop = 0;
        simulated.attached.add(this);
    }

    @Override
    public final void setReading(boolean on) {
        if (on == reading) {
            return;
        }
        reading = on;
        if (hasInput()) {
            boolean late = !on && world.dice.chance(world.faults.lateCompletions);
            readsAfterStop = late ? world.dice.part(MOST_READS_AFTER_STOP) : 0;
            changed();
        }
    }

    @Override
    public final void detach() {
        detaching = true;
        changed();
    }

    @Override
    public final void close() {
        if (closing) {
            return;
        }
        closing = true;
        if (driver == null) {
            destroy();
        } else {
            changed();
        }
    }
}
