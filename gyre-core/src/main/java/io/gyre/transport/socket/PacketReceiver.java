package io.gyre.transport.socket;

import io.gyre.driver.PacketSocket;
import io.gyre.driver.PacketSocket.Arrival;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Receives a UDP socket's datagrams a batch at a time, as every driver does. */
public final class PacketReceiver {
    /** How much a socket receives before the loop's other sockets get a turn. A joined run may take it past this. */
    private static final int DATAGRAMS_PER_TURN = 64;

    private final RawSocket raw;
    private final BooleanSupplier reading;
    private final BooleanSupplier closed;
    private final List<Arrival> arrivals = new ArrayList<>();
    private int limit = Transfers.MAX_DATAGRAM;

    /** A socket that stops reading still gets the rest of its batch, and one that closes does not. */
    public PacketReceiver(RawSocket raw, BooleanSupplier reading, BooleanSupplier closed) {
        this.raw = raw;
        this.reading = reading;
        this.closed = closed;
    }

    public void setLimit(int bytes) {
        limit = Arguments.receiveLimit(bytes);
    }

    /** Delivers one turn's datagrams, and returns whether more may be waiting. */
    public boolean deliver(Transfers transfers, PacketSocket.Listener listener) {
        boolean more = true;
        for (int left = DATAGRAMS_PER_TURN; more && left > 0 && reading.getAsBoolean(); ) {
            arrivals.clear();
            try {
                more = transfers.receivePackets(raw, limit, arrivals);
            } catch (IOException e) {
                listener.receiveFailed(e);
            }
            left -= Math.max(1, arrivals.size());
            for (int i = 0; i < arrivals.size() && !closed.getAsBoolean(); i++) {
                listener.received(arrivals.get(i));
            }
        }
        arrivals.clear();
        return more;
    }
}
