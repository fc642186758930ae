package io.gyre.transport.readiness;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.PacketSocket;
import io.gyre.transport.socket.NoBufferSpaceException;
import io.gyre.transport.socket.PacketReceiver;
import io.gyre.transport.socket.RawPackets;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketFaults;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A UDP socket on the readiness driver. */
final class ReadyPackets extends ReadySocket<PacketSocket.Listener> implements RawPackets {
    private final PacketReceiver receiver;
    private @Nullable List<Packet> inFlight;

    ReadyPackets(RawSocket raw) {
        super(raw, ACTIVE);
        receiver = new PacketReceiver(raw, this::mayRead, this::isClosed);
    }

    @Override
    public void setReceiveLimit(int bytes) {
        receiver.setLimit(bytes);
    }

    @Override
    public int send(List<Packet> packets) throws IOException {
        checkCanSend();
        int sent = trySend(packets);
        if (sent == 0) {
            inFlight = packets;
            awaitRoom();
        }
        return sent;
    }

    private int trySend(List<Packet> packets) throws IOException {
        try {
            return driver().transfers().sendPackets(raw, packets);
        } catch (NoBufferSpaceException e) {
            backOff();
            return 0;
        }
    }

    @Override
    void onFault(Throwable cause) {
        SocketFaults.tell(listener(), cause);
        close();
    }

    @Override
    void dropSend() {
        inFlight = null;
    }

    @Override
    void serve() {
        if (mayWrite()) {
            resumeSend();
        }
        if (mayRead() && !receiver.deliver(driver().transfers(), listener())) {
            clear(READABLE);
        }
    }

    private void resumeSend() {
        int sent;
        try {
            sent = trySend(requireNonNull(inFlight));
        } catch (IOException e) {
            sendFinished();
            listener().sendFailed(e);
            return;
        }
        if (sent == 0) {
            clear(WRITABLE);
        } else {
            sendFinished();
            listener().sent(sent);
        }
    }
}
