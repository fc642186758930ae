package io.gyre.transport;

import io.gyre.buffer.Bytes;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.PacketSocket.Packet;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.util.ArrayList;
import java.util.List;

/** Records a UDP socket's events. */
public final class PacketProbe extends Probe implements PacketSocket.Listener {
    record Datagram(Bytes payload, InetSocketAddress sender, boolean truncated) {}

    public final PacketSocket socket;
    final List<Datagram> arrived = new ArrayList<>();
    Runnable onReceive = () -> {};

    private int settled;

    /** Opens a socket that is attached and reading. */
    public PacketProbe(Rig rig, ProtocolFamily family, InetSocketAddress local) throws IOException {
        super(rig);
        socket = rig.ownSocket(rig.network.openPacket(family));
        socket.bind(local);
        socket.attach(rig.driver, this);
        socket.setReading(true);
    }

    InetSocketAddress address() throws IOException {
        return (InetSocketAddress) socket.localAddress();
    }

    /** Returns when each has been sent or has failed. */
    void send(List<Packet> packets) throws IOException {
        settled = 0;
        while (settled < packets.size()) {
            int before = settled;
            try {
                settled += socket.send(packets.subList(before, packets.size()));
            } catch (IOException e) {
                failures.add(e);
                settled++;
            }
            rig.until(() -> settled > before);
        }
    }

    void send(Bytes payload, InetSocketAddress target) throws IOException {
        send(List.of(new Packet(payload, target)));
    }

    Datagram next() throws IOException {
        rig.until(() -> !arrived.isEmpty());
        return arrived.removeFirst();
    }

    @Override
    public void received(PacketSocket.Arrival arrival) {
        record("received");
        arrived.add(new Datagram(arrival.payload(), arrival.sender(), arrival.truncated()));
        onReceive.run();
    }

    @Override
    public void receiveFailed(IOException cause) {
        record("receiveFailed", cause);
    }

    @Override
    public void sent(int packets) {
        record("sent");
        settled += packets;
    }

    @Override
    public void sendFailed(IOException cause) {
        record("sendFailed", cause);
        settled++;
    }
}
