package io.gyre.netty;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.Transport;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

/** A group of two loops and the JDK sockets that talk to it. Closing checks that no pooled memory is left in use. */
final class Rig implements AutoCloseable {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);
    static final long PATIENCE_SECONDS = 60;

    final GyreEventLoopGroup group;

    private final List<Socket> peers = new ArrayList<>();

    Rig(Transport transport) {
        this(new GyreEventLoopGroup(EventLoopGroup.builder().threads(2).transport(transport)));
    }

    Rig(GyreEventLoopGroup group) {
        this.group = group;
    }

    static byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        new Random(count).nextBytes(bytes);
        return bytes;
    }

    /** Asks again and again, for a state that no event announces. */
    static void await(Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + SECONDS.toNanos(PATIENCE_SECONDS);
        while (!condition.call()) {
            assertThat(deadline - System.nanoTime()).as("time left").isPositive();
            LockSupport.parkNanos(100_000);
        }
    }

    ServerBootstrap server(ChannelHandler children) {
        return new ServerBootstrap()
                .group(group)
                .channel(GyreServerSocketChannel.class)
                .childHandler(children);
    }

    Bootstrap client() {
        return new Bootstrap().group(group).channel(GyreSocketChannel.class).handler(new Idle());
    }

    /** Binds the server, and connects a JDK socket to it. */
    Socket connect(ServerBootstrap server) throws IOException, InterruptedException {
        return connect(server.bind(ANY_PORT).sync().channel().localAddress());
    }

    Socket connect(SocketAddress address) throws IOException {
        Socket peer = new Socket();
        peers.add(peer);
        peer.setSoTimeout((int) SECONDS.toMillis(PATIENCE_SECONDS));
        peer.connect(address);
        return peer;
    }

    long bytesReceived() {
        long total = 0;
        for (var loop : group.gyre()) {
            total += loop.stats().bytesReceived();
        }
        return total;
    }

    /** The loop that a channel is not on. */
    GyreEventLoop otherLoop(Channel channel) {
        GyreEventLoop next = group.next();
        return next == channel.eventLoop() ? group.next() : next;
    }

    @Override
    public void close() throws IOException {
        for (Socket peer : peers) {
            peer.close();
        }
        group.close();
        assertThat(group.gyre()).allSatisfy(loop -> {
            assertThat(loop.terminationFuture().cause()).isNull();
            assertThat(loop.stats().usedBytes()).isZero();
            assertThat(loop.stats().channels()).isZero();
        });
    }

    @ChannelHandler.Sharable
    static final class Idle extends ChannelInboundHandlerAdapter {}
}
