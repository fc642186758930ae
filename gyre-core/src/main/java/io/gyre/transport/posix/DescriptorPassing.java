package io.gyre.transport.posix;

import io.gyre.buffer.internal.Segment;
import io.gyre.transport.Descriptor;
import io.gyre.transport.internal.DescriptorQueues;
import io.gyre.transport.socket.Failures;
import java.io.IOException;
import java.net.SocketException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Sends and receives for a Unix domain connection that passes descriptors. They ride on whatever bytes leave next, so
 * each arrives in order, and no later than anything that was written after it.
 */
final class DescriptorPassing implements SocketExtension, DescriptorQueues {
    /** The most that Linux lets one message carry. */
    private static final int MOST_ATTACHED = 253;

    private static final int MOST_UNTAKEN = 512;

    /** The room for one message's descriptors. macOS allows twice as many as Linux, and leaks those that do not fit. */
    static final int CONTROL_BYTES = ControlMessages.space(MOST_UNTAKEN * Integer.BYTES);

    private final ArrayDeque<Integer> outgoing = new ArrayDeque<>();
    private final ArrayDeque<Integer> incoming = new ArrayDeque<>();

    @Override
    public void attach(Descriptor descriptor) throws IOException {
        if (outgoing.size() == MOST_ATTACHED) {
            throw new IOException(
                    MOST_ATTACHED + " descriptors already wait to be sent; write something, and wait for its flush");
        }
        outgoing.add(Copies.descriptor(descriptor.number()));
    }

    @Override
    public @Nullable Descriptor take() throws IOException {
        if (incoming.isEmpty()) {
            return null;
        }
        Descriptor taken = Descriptor.copyOf(incoming.element());
        Copies.close(incoming.remove());
        return taken;
    }

    /**
     * Sends the message whose header starts the scratch memory, with all that is attached. Returns the call's result.
     */
    int send(Scratch scratch, int control, PosixSocket socket) {
        if (!outgoing.isEmpty()) {
            int bytes = outgoing.size() * Integer.BYTES;
            int at = ControlMessages.begin(scratch.memory, control, Abi.SOL_SOCKET, Abi.SCM_RIGHTS, bytes);
            for (int fd : outgoing) {
                scratch.memory.putInt(at, fd);
                at += Integer.BYTES;
            }
            ControlMessages.attach(scratch.memory, 0, scratch.address + control, ControlMessages.space(bytes));
        }
        int result = scratch.call(Libc.SENDMSG, socket.fd(), scratch.address, PosixTransfers.SEND_FLAGS);
        if (result > 0) {
            closeAll(outgoing);
        }
        return result;
    }

    /**
     * Receives into a segment's room, and keeps the descriptors that came with the bytes. Returns the call's result.
     */
    int receive(Scratch scratch, int control, PosixSocket socket, Segment into) throws IOException {
        Messages.vector(scratch.memory, Messages.HEADER_BYTES, into.tailAddress(), into.room());
        Messages.header(scratch.memory, 0, 0, 0, scratch.address + Messages.HEADER_BYTES, 1);
        ControlMessages.attach(scratch.memory, 0, scratch.address + control, CONTROL_BYTES);
        int flags =
                PosixTransfers.RECEIVE_FLAGS | (socket.kind.sockets().linuxCalls() ? Abi.MSG_CMSG_CLOEXEC.value : 0);
        int result = scratch.call(Libc.RECVMSG, socket.fd(), scratch.address, flags);
        if (result <= 0) {
            return result;
        }
        keep(scratch, control, socket);
        // Going on would pair later messages with the wrong descriptors.
        if ((StructField.MSG_FLAGS.get(scratch.memory, 0) & Abi.MSG_CTRUNC.value) != 0) {
            throw failure(socket, "the system dropped a descriptor, as it does when the process has too many open");
        }
        if (incoming.size() > MOST_UNTAKEN) {
            throw failure(socket, "more than " + MOST_UNTAKEN + " descriptors wait for takeDescriptor");
        }
        return result;
    }

    private void keep(Scratch scratch, int control, PosixSocket socket) {
        int data = ControlMessages.find(scratch.memory, 0, control, Abi.SOL_SOCKET, Abi.SCM_RIGHTS);
        int bytes = data == ControlMessages.MISSING ? 0 : ControlMessages.dataBytes(scratch.memory, data);
        for (int at = data; at < data + bytes; at += Integer.BYTES) {
            incoming.add(scratch.memory.getInt(at));
            if (!socket.kind.sockets().linuxCalls()) {
                scratch.fcntl(incoming.getLast(), Abi.F_SETFD, Abi.FD_CLOEXEC);
            }
        }
    }

    /** Gives the descriptors up at once, as the process may need the room to report the failure. */
    private SocketException failure(PosixSocket socket, String reason) throws IOException {
        closeAll(incoming);
        return new SocketException(Failures.message("receive on", socket.localAddress(), reason));
    }

    /** Closes the descriptors that were never sent, or never taken. */
    void close() {
        closeAll(outgoing);
        closeAll(incoming);
    }

    private static void closeAll(ArrayDeque<Integer> descriptors) {
        while (!descriptors.isEmpty()) {
            Copies.close(descriptors.remove());
        }
    }
}
