package io.gyre.transport.uring;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.PacketSocket;
import io.gyre.transport.posix.PosixSocket;
import io.gyre.transport.socket.PacketReceiver;
import io.gyre.transport.socket.RawPackets;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A UDP socket. The ring tells when it is ready, and {@code recvmmsg} and {@code sendmmsg} move the datagrams, which
 * may be far larger than a provided buffer.
 */
final class UringPackets extends UringSocket<PacketSocket.Listener> implements RawPackets {
    private final PacketReceiver receiver;

    /** The send that waits for room. */
    private @Nullable List<Packet> unsent;

    UringPackets(PosixSocket raw) {
        super(raw);
        receiver = new PacketReceiver(raw, this::wantsRead, this::isClosing);
    }

    @Override
    public void setReceiveLimit(int bytes) {
        receiver.setLimit(bytes);
    }

    @Override
    boolean canRead() {
        return true;
    }

    @Override
    void queueRead(SubmissionQueue queue, long token) {
        queue.pollOnce(token, raw.fd(), Uapi.POLLIN);
    }

    @Override
    void onRead(int result, int flags, @Nullable Segment data) {
        receiver.deliver(driver().transfers(), listener());
    }

    @Override
    public int send(List<Packet> packets) throws IOException {
        checkOpen();
        int sent = driverToSend(unsent != null).transfers().sendPackets(raw, packets);
        if (sent == 0) {
            unsent = packets;
            changed();
        }
        return sent;
    }

    @Override
    boolean awaitsWritable() {
        return unsent != null;
    }

    @Override
    void onWritable() {
        if (!awaitsWritable()) {
            return;
        }
        int sent;
        try {
            sent = driver().transfers().sendPackets(raw, requireNonNull(unsent));
        } catch (IOException e) {
            unsent = null;
            listener().sendFailed(e);
            return;
        }
        if (sent > 0) {
            unsent = null;
            listener().sent(sent);
        }
    }

    @Override
    void onLeave() {
        unsent = null;
    }
}
