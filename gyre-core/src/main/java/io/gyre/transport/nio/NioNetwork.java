package io.gyre.transport.nio;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.transport.readiness.Poller;
import io.gyre.transport.readiness.ReadinessNetwork;
import io.gyre.transport.socket.Failures;
import io.gyre.transport.socket.RawSocket;
import io.gyre.transport.socket.SocketRole;
import io.gyre.transport.socket.Transfers;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;

/** The NIO transport. */
public final class NioNetwork extends ReadinessNetwork {
    public static final int DEFAULT_REBUILD_THRESHOLD = 512;

    static final String NAME = "nio";

    private final SelectorProvider provider;
    private final int rebuildThreshold;

    public NioNetwork() {
        this(SelectorProvider.provider(), DEFAULT_REBUILD_THRESHOLD);
    }

    public NioNetwork(SelectorProvider provider, int rebuildThreshold) {
        this.provider = provider;
        this.rebuildThreshold = rebuildThreshold;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    protected RawSocket open(ProtocolFamily family, SocketRole role) throws IOException {
        if (role == SocketRole.PACKET && family == StandardProtocolFamily.UNIX) {
            throw new UnsupportedOperationException("the nio transport has no Unix domain datagrams");
        }
        try {
            return switch (role) {
                case STREAM -> NioSocket.of(provider.openSocketChannel(family), family);
                case LISTENING -> NioSocket.of(provider.openServerSocketChannel(family), family);
                case PACKET -> NioSocket.of(provider.openDatagramChannel(family), family);
            };
        } catch (IOException | UnsupportedOperationException e) {
            throw Failures.restate("opening a socket of family", family, e);
        }
    }

    /** The JDK can reach no descriptor but standard input. */
    @Override
    protected RawSocket copy(int descriptor, SocketRole role) throws IOException {
        if (descriptor != 0) {
            throw new UnsupportedOperationException(
                    "the nio transport can adopt only Descriptor.standardInput(); use a native transport");
        }
        NetworkChannel channel = switch (provider.inheritedChannel()) {
            case SocketChannel stream when role == SocketRole.STREAM -> stream;
            case ServerSocketChannel listener when role == SocketRole.LISTENING -> listener;
            case DatagramChannel datagrams when role == SocketRole.PACKET -> datagrams;
            case null, default -> throw Failures.cannotAdopt(descriptor, "it is not " + role.description());
        };
        ProtocolFamily family = StandardProtocolFamily.UNIX;
        if (channel.getLocalAddress() instanceof InetSocketAddress inet) {
            family = inet.getAddress() instanceof Inet4Address
                    ? StandardProtocolFamily.INET
                    : StandardProtocolFamily.INET6;
        }
        return NioSocket.of((SelectableChannel) channel, family);
    }

    @Override
    protected Poller newPoller() throws IOException {
        return new NioPoller(provider, rebuildThreshold);
    }

    @Override
    protected Transfers newTransfers(SegmentPool pool) {
        return new NioTransfers(pool);
    }

    @Override
    public ProtocolFamily widestFamily() {
        try {
            provider.openSocketChannel(StandardProtocolFamily.INET6).close();
        } catch (UnsupportedOperationException e) {
            return StandardProtocolFamily.INET;
        } catch (IOException e) {
            // The JDK found IPv6, or it would not have tried. Descriptors are short, as the next open will say.
        }
        return StandardProtocolFamily.INET6;
    }
}
