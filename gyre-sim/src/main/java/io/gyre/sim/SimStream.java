package io.gyre.sim;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.ConnectionResetException;
import io.gyre.driver.OpenFile;
import io.gyre.driver.StreamSocket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import org.jspecify.annotations.Nullable;

/** A TCP or Unix domain socket that takes every liberty that the seam allows a driver. */
final class SimStream extends SimSocket<StreamSocket.Listener> implements StreamSocket {
    /** Where a send's bytes are. They are read only as they are taken, so memory that was freed too early shows. */
    private interface Source {
        byte[] read(int most) throws IOException;
    }

    private record Send(Source source, long bytes) {}

    /** Whether it is like NIO, which cannot ask the kernel how much it has delivered. */
    private final boolean hidesDelivery = world.dice.chance(world.faults.hiddenDelivery);

    /** Whether a check tries the send in flight again. A driver that hides delivery must, and any other may. */
    private final boolean retriesOnCheck = hidesDelivery || world.dice.chance(world.faults.lateCompletions / 2);

    private @Nullable TcpEnd end;
    private @Nullable Handshake handshake;
    private @Nullable IOException connectFailure;
    private @Nullable Send inFlight;
    private boolean sendDeferred;
    private boolean connectedDue;
    private boolean connected;
    private boolean inputShut;
    private boolean inputOver;
    private boolean aborted;

    /** In how many turns a check is answered, or zero if none was asked for. */
    private int turnsUntilChecked;

    SimStream(Machine machine, ProtocolFamily family) {
        super(
                machine,
                family,
                machine.streamPorts,
                new Options(
                        family == StandardProtocolFamily.UNIX ? Options.UNIX_STREAM : Options.TCP_STREAM,
                        machine.world.faults));
    }

    SimStream(TcpEnd accepted, ProtocolFamily family) {
        super(accepted.machine, family, accepted.machine.streamPorts, accepted.options);
        end = accepted;
        connected = true;
        accepted.onChange = this::endChanged;
    }

    private void endChanged() {
        if (inFlight != null || (reading && hasInput())) {
            changed();
        } else if (!connected && !connectedDue) {
            refused(new ConnectionResetException(
                    Addresses.failed("connect to", end().remote, "Connection reset by peer")));
        }
    }

    private TcpEnd end() {
        return requireNonNull(end, "the socket is not connected");
    }

    @Override
    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        super.setOption(option, value);
        if (end != null) {
            end.optionsChanged();
        }
        if (inFlight != null) {
            changed();
        }
    }

    @Override
    public void bind(SocketAddress address) throws IOException {
        bindTo(address);
    }

    @Override
    public @Nullable SocketAddress localAddress() {
        return end != null ? end.local : local;
    }

    @Override
    public @Nullable SocketAddress remoteAddress() {
        return connected ? end().remote : null;
    }

    @Override
    public void connect(SocketAddress remote) {
        try {
            Addresses.check("connect to", remote, family);
            end = openEnd(remote);
        } catch (IOException e) {
            refused(e);
            return;
        }
        end.onChange = this::endChanged;
        machine.log(end + " connecting");
        handshake = new Handshake(this, end);
        handshake.ask();
    }

    private TcpEnd openEnd(SocketAddress remote) throws IOException {
        if (!(remote instanceof InetSocketAddress inet)) {
            return new TcpEnd(machine, options, local != null ? local : Addresses.UNNAMED, remote);
        }
        if (local == null) {
            bindTo(Addresses.any(family));
        }
        InetSocketAddress target = Addresses.target(inet);
        InetSocketAddress bound = (InetSocketAddress) requireNonNull(local);
        return new TcpEnd(machine, options, Addresses.source(machine.host, bound, target), target);
    }

    void established() {
        connectedDue = true;
        changed();
    }

    void refused(IOException cause) {
        connectFailure = cause;
        changed();
    }

    @Override
    void fire(StreamSocket.Listener to) {
        // A check that one of this turn's events asks for is answered in a later turn.
        boolean checking = turnsUntilChecked > 0;
        fireReadyEvents(to, checking && retriesOnCheck);
        if (checking && !isClosing() && machine.isUp()) {
            continueCheck(to);
        }
    }

    private void fireReadyEvents(StreamSocket.Listener to, boolean retrySend) {
        IOException failure = connectFailure;
        if (failure != null) {
            connectFailure = null;
            machine.log(String.valueOf(failure.getMessage()));
            to.connectFailed(failure);
            return;
        }
        if (connectedDue) {
            connectedDue = false;
            connected = true;
            machine.log(end + " connected");
            to.connected();
        } else if (inFlight != null) {
            finishSend(inFlight, retrySend, to);
        }
        for (int left = READS_IN_A_TURN; left > 0 && takeRead(); left--) {
            if (!read(to)) {
                break;
            }
        }
    }

    @Override
    public void check() {
        if (turnsUntilChecked > 0) {
            throw new AssertionError("a check must wait for the answer to the one before it");
        }
        turnsUntilChecked = world.dice.chance(world.faults.lateCompletions) ? 2 : 1;
        changed();
    }

    private void continueCheck(StreamSocket.Listener to) {
        if (--turnsUntilChecked > 0) {
            changed();
            return;
        }
        SocketException failure = checkCanFindFailure() ? end().takeError("check of") : null;
        if (failure != null) {
            machine.log(String.valueOf(failure.getMessage()));
        }
        to.checked(failure);
    }

    private boolean checkCanFindFailure() {
        // A socket that is reading hears of a failure from a read, behind its input.
        if (!connected || (reading && !inputOver)) {
            return false;
        }
        // NIO sees only a hang-up, and in these cases a peer's orderly close is one too.
        return !hidesDelivery || !(isUnix() || end().hasOutputEnded());
    }

    @Override
    public long undeliveredBytes() {
        if (hidesDelivery) {
            return UNKNOWN;
        }
        return end == null ? 0 : end.undeliveredBytes();
    }

    @Override
    boolean hasInput() {
        return connected && !inputOver && (inputShut || end().isReadable());
    }

    /** Returns whether to read again in this turn. */
    private boolean read(StreamSocket.Listener to) {
        TcpEnd from = end();
        int waiting = from.unread.size();
        if (waiting == 0) {
            endInput(to);
            return false;
        }
        boolean cutShort = world.dice.chance(world.faults.shortReads);
        Segment segment = driver().pool.take(waiting);
        int count = Math.min(waiting, segment.room());
        from.read(segment, cutShort ? world.dice.part(count) : count);
        machine.log(from + " reads " + segment.length() + (reading ? " bytes" : " bytes after a stop"));
        to.received(segment);
        return !cutShort || world.dice.chance(0.5);
    }

    private void endInput(StreamSocket.Listener to) {
        inputOver = true;
        try {
            end().checkEnd();
        } catch (SocketException e) {
            machine.log(String.valueOf(e.getMessage()));
            to.receiveFailed(e);
            return;
        }
        machine.log(end + " reads the end of input");
        to.endOfInput();
    }

    @Override
    public long send(Segment first, long bytes) throws IOException {
        return start(new Send(most -> gather(first, most), bytes));
    }

    private static byte[] gather(Segment first, int count) {
        byte[] bytes = new byte[count];
        int filled = 0;
        for (Segment segment = first; filled < count; segment = segment.next) {
            if (segment == null || segment.length() == 0 || !segment.isNative()) {
                throw new AssertionError("a send's memory was changed or freed while the driver had it");
            }
            int length = Math.min(segment.length(), count - filled);
            segment.memory.get(segment.head, bytes, filled, length);
            filled += length;
        }
        return bytes;
    }

    @Override
    public long sendFile(OpenFile file, long position, long bytes) throws IOException {
        return start(new Send(most -> ((SimFile) file).read(position, most), bytes));
    }

    private long start(Send send) throws IOException {
        requireOpen();
        if (inFlight != null || send.bytes <= 0 || !isAttached()) {
            throw new AssertionError("a send must have bytes and a loop, and wait for the one before it");
        }
        sendDeferred = world.dice.chance(world.faults.lateCompletions);
        if (sendDeferred) {
            inFlight = send;
            changed();
            return IN_FLIGHT;
        }
        int taken = take(send, false);
        inFlight = taken == 0 ? send : null;
        return taken;
    }

    @Override
    public boolean isSendDeferred() {
        return sendDeferred;
    }

    private void finishSend(Send send, boolean retry, StreamSocket.Listener to) {
        sendDeferred = false;
        int taken;
        try {
            taken = take(send, !retry);
        } catch (IOException e) {
            inFlight = null;
            to.sendFailed(e);
            return;
        }
        if (taken > 0) {
            inFlight = null;
            to.sent(taken);
        }
    }

    private int take(Send send, boolean blocked) throws IOException {
        try {
            int count = (int) Math.min(send.bytes, end().room(blocked));
            if (count == 0) {
                return 0;
            }
            byte[] bytes =
                    send.source.read(world.dice.chance(world.faults.shortWrites) ? world.dice.part(count) : count);
            machine.log(
                    end + " sends " + bytes.length + (bytes.length < send.bytes ? " of " + send.bytes : "") + " bytes");
            end().write(bytes);
            return bytes.length;
        } catch (SocketException e) {
            machine.log(String.valueOf(e.getMessage()));
            throw e;
        }
    }

    @Override
    void dropRequests() {
        inFlight = null;
        turnsUntilChecked = 0;
    }

    @Override
    public void shutdownOutput() throws IOException {
        requireOpen();
        if (inFlight != null) {
            throw new AssertionError("the output was ended with a send in flight");
        }
        end().shutdownOutput();
        machine.log(end + " ends its output");
    }

    @Override
    public void shutdownInput() throws IOException {
        requireOpen();
        inputShut = true;
        changed();
    }

    @Override
    public void abort() {
        aborted |= !isClosing();
        close();
    }

    @Override
    void release() {
        if (handshake != null) {
            handshake.end();
        }
        if (end == null) {
            return;
        }
        loseRaceWithSend();
        machine.log(end + " closes");
        if (aborted || !connected || options.number("SO_LINGER") == 0) {
            end.abort();
        } else {
            end.close();
        }
    }

    /** A kernel may yet carry out a send that is being called off. */
    private void loseRaceWithSend() {
        Send send = inFlight;
        inFlight = null;
        if (send != null && !end().isGone() && world.dice.chance(world.faults.lateCompletions)) {
            try {
                take(send, false);
            } catch (IOException unheard) {
                // A closed socket reports nothing more.
            }
        }
    }

    @Override
    String describe() {
        if (!connected) {
            return end == null ? "has an unconnected socket" : end + " is connecting";
        }
        return end
                + (reading && !inputOver ? " waits for input" : " is not reading")
                + (inFlight != null ? ", waits to send" : "")
                + end().describeBuffers();
    }
}
