package io.gyre.netty;

import io.gyre.driver.Driver;
import io.gyre.driver.ListeningSocket;
import io.gyre.driver.Network;
import io.gyre.driver.StreamSocket;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import java.io.IOException;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A listener, on a TCP port or a Unix domain path. */
abstract class ListeningChannel extends BridgedChannel implements ServerChannel {
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

    final ServerConfig config = new ServerConfig(this);
    private final ConnectionReader reader = new ConnectionReader();
    private final AtomicBoolean warned = new AtomicBoolean();

    ListeningChannel(@Nullable ProtocolFamily family) {
        super(family);
    }

    abstract StreamChannel newChild(StreamSocket accepted) throws IOException;

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    public boolean isActive() {
        return local != null && isOpen();
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new BridgedUnsafe() {
            @Override
            public void connect(SocketAddress target, @Nullable SocketAddress from, ChannelPromise promise) {
                promise.tryFailure(new UnsupportedOperationException("a server channel cannot connect"));
            }
        };
    }

    @Override
    protected void doBind(SocketAddress address) throws IOException {
        socket().listen(forDriver(address), config.getBacklog());
        recordLocalAddress(address);
    }

    @Override
    protected Object filterOutboundMessage(Object message) {
        throw cannotWrite();
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer queue) {
        throw cannotWrite();
    }

    private static UnsupportedOperationException cannotWrite() {
        return new UnsupportedOperationException("a server channel cannot write");
    }

    @Override
    ListeningSocket openSocket(Network network, ProtocolFamily family) throws IOException {
        return network.openListening(family);
    }

    /**
     * Nothing can move a socket between NIO and a native transport, and Netty does not name the workers until it has a
     * connection for them. So in that case this channel's own group serves it.
     */
    EventLoop loopForChild(GyreEventLoop worker) {
        var boss = (GyreEventLoop) eventLoop();
        Network from = boss.core.network();
        Network to = worker.core.network();
        if (to.canAdoptFrom(from)) {
            return worker;
        }
        if (!warned.getAndSet(true)) {
            boss.core.report(
                    "a Netty server's boss group serves its connections in place of the workers",
                    new IllegalStateException("a socket cannot move from the " + from.name() + " transport to "
                            + to.name() + ": give both groups one transport"));
        }
        return boss.parent().next();
    }

    ListeningSocket socket() {
        return (ListeningSocket) holder.socket();
    }

    @Override
    void attach(Driver driver) throws IOException {
        socket().attach(driver, new ServerEvents());
    }

    @Override
    ReadLoop reader() {
        return reader;
    }

    private final class ConnectionReader extends QueueReader<StreamSocket> {
        ConnectionReader() {
            super(ListeningChannel.this);
        }

        @Override
        @SuppressWarnings("deprecation") // Handle is deprecated, but is still what an allocator hands out.
        Object convert(StreamSocket accepted, RecvByteBufAllocator.Handle handle) throws IOException {
            try {
                return newChild(accepted);
            } catch (Throwable e) {
                accepted.close();
                throw e;
            }
        }

        @Override
        void drop(StreamSocket accepted) {
            accepted.abort();
        }
    }

    private final class ServerEvents extends Events implements ListeningSocket.Listener {
        @Override
        public void accepted(StreamSocket socket) {
            reader.arrived(socket);
        }

        @Override
        public void acceptFailed(IOException cause) {
            reader.arrivalFailed(cause);
        }
    }
}
