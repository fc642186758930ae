package io.gyre.channel;

import org.jspecify.annotations.Nullable;

/** What a program does with a UDP socket. Every method is called on its loop, never from inside another. */
@FunctionalInterface
public interface UdpHandler {
    /** A datagram has arrived. */
    void onMessage(UdpChannel channel, Datagram datagram) throws Exception;

    /** The socket is bound, and nothing has been read yet. */
    default void onOpen(UdpChannel channel) throws Exception {}

    /** The channel was not writable, and its queue has now drained to the low water mark. */
    default void onWritable(UdpChannel channel) throws Exception {}

    /**
     * One datagram could not be sent or received, as with {@link java.net.PortUnreachableException}, or a callback
     * threw. The channel stays open, since it may serve many peers. By default the error is logged.
     */
    default void onError(UdpChannel channel, Throwable error) throws Exception {
        channel.runner().report(error);
    }

    /** The channel has closed, with its cause, or with null if that was orderly. */
    default void onClose(UdpChannel channel, @Nullable Throwable cause) throws Exception {}
}
