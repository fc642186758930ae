package io.gyre.transport;

import java.net.SocketOption;

/** Socket options that the JDK has no constant for. Any thread may use them. */
public final class TransportOptions {
    /** How many milliseconds sent data may go unacknowledged before the connection fails. Linux's native transports. */
    public static final SocketOption<Integer> TCP_USER_TIMEOUT = new NamedOption<>("TCP_USER_TIMEOUT", Integer.class);

    /**
     * Lets a listener take data in a SYN, from this many connections at a time that have yet to finish their
     * handshakes. A network can replay such data, so use it for requests that are safe to repeat. It has an effect only
     * if the sysctl {@code net.ipv4.tcp_fastopen} includes the bit 2. Linux's native transports.
     */
    public static final SocketOption<Integer> TCP_FASTOPEN = new NamedOption<>("TCP_FASTOPEN", Integer.class);

    /**
     * Has a client send its first write in the SYN, to a server that has allowed that before. The connect then succeeds
     * at once and the handshake waits for that write, so it is only for protocols in which the client speaks first.
     * Linux's native transports.
     */
    public static final SocketOption<Boolean> TCP_FASTOPEN_CONNECT =
            new NamedOption<>("TCP_FASTOPEN_CONNECT", Boolean.class);

    /**
     * About how many bytes the kernel may hold that it has not yet sent; 0 for the system's default. The rest stays in
     * the channel's queue, where the water marks see it. The native transports.
     */
    public static final SocketOption<Integer> TCP_NOTSENT_LOWAT = new NamedOption<>("TCP_NOTSENT_LOWAT", Integer.class);

    /** The kernel's figures for a connection. It can only be read. Linux's native transports. */
    public static final SocketOption<TcpInfo> TCP_INFO = new NamedOption<>("TCP_INFO", TcpInfo.class);

    /**
     * Has a UDP socket pass a run of datagrams of one size and one target to the kernel as a unit, which the kernel or
     * the network card cuts up again. Linux's native transports.
     */
    public static final SocketOption<Boolean> UDP_GSO = new NamedOption<>("UDP_GSO", Boolean.class);

    /**
     * Lets the kernel pass a run of one sender's datagrams to a UDP socket as a unit. The handler still gets them one
     * by one. Linux's native transports.
     */
    public static final SocketOption<Boolean> UDP_GRO = new NamedOption<>("UDP_GRO", Boolean.class);

    /**
     * Lets a Unix domain connection send and receive {@link Descriptor}s. Without it, those that a peer sends are
     * closed unseen. It must be set by the bootstrap, before anything is read. The native transports.
     */
    public static final SocketOption<Boolean> PASS_DESCRIPTORS = new NamedOption<>("PASS_DESCRIPTORS", Boolean.class);

    private TransportOptions() {}

    private record NamedOption<T>(String name, Class<T> type) implements SocketOption<T> {
        @Override
        public String toString() {
            return name;
        }
    }
}
