package io.gyre.transport.posix;

import io.gyre.transport.socket.Transfers;
import java.io.IOException;

/** Whether a UDP socket passes runs of datagrams to the kernel as one message, and takes them from it so. */
final class DatagramOffload implements SocketExtension {
    private boolean sends;
    private boolean receives;

    /** The longest datagram that is worth joining to others. It falls as routes refuse. */
    private int longestSegment = Transfers.MAX_DATAGRAM;

    static DatagramOffload of(PosixSocket socket) {
        if (socket.kind.extension instanceof DatagramOffload offload) {
            return offload;
        }
        DatagramOffload offload = new DatagramOffload();
        socket.kind.extension = offload;
        return offload;
    }

    /** Takes {@link Abi#UDP_SEGMENT} or {@link Abi#UDP_GRO}. */
    void set(PosixSocket socket, Abi name, boolean on) throws IOException {
        // Each send names its own size, so for those the call only proves that the kernel will cut them up.
        NativeOptions.setInt(socket, Abi.IPPROTO_UDP, name, on && name == Abi.UDP_GRO ? 1 : 0);
        if (name == Abi.UDP_GRO) {
            receives = on;
        } else {
            sends = on;
        }
    }

    /** Another process may have asked for joined datagrams, and receives must then have room for them. */
    void inherit(PosixSocket socket) throws IOException {
        receives = Abi.UDP_GRO.exists() && NativeOptions.getInt(socket, Abi.IPPROTO_UDP, Abi.UDP_GRO) != 0;
    }

    boolean isOn(Abi name) {
        return name == Abi.UDP_GRO ? receives : sends;
    }

    /** The longest datagram that a send may join to others: 0 for none. */
    int longestSegment() {
        return sends ? longestSegment : 0;
    }

    /** Whether the error of a joined send may mean only that its route cannot cut it up. */
    static boolean mayBeRefusal(int result) {
        return Errno.EIO.is(result) || Errno.EINVAL.is(result) || Errno.EMSGSIZE.is(result);
    }

    /** Datagrams that failed so when joined have gone out one by one. */
    void refused(int result, int segmentBytes) {
        // EIO is a device or a tunnel that can do it at no size. The others mean a size that needs fragments.
        longestSegment = Errno.EIO.is(result) ? 0 : segmentBytes - 1;
    }
}
