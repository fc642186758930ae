package io.gyre.bench.server;

import io.gyre.netty.GyreEventLoopGroup;
import io.gyre.netty.GyreServerSocketChannel;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringBufferRingConfig;
import io.netty.channel.uring.IoUringChannelOption;
import io.netty.channel.uring.IoUringFixedBufferRingAllocator;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringIoHandlerConfig;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Netty echo server with one loop, or with a boss and two workers. Arguments:
 * {@code own|two|bridge TRANSPORT PIPELINE [KEY_STORE ENGINE]}.
 */
public final class NettyServer {
    /** Netty at its best. By default it shuns Unsafe on Java 25, and has no allocator caches on a small heap. */
    public static final List<String> FLAGS = List.of(
            "--sun-misc-unsafe-memory-access=allow",
            "-Dio.netty.allocator.lowMemory=false",
            "-Dio.netty.leakDetection.level=disabled");

    static final short BUFFER_GROUP = 1;

    private NettyServer() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        ServerBootstrap server = switch (args[0]) {
            case "bridge" -> bridged(args[1]);
            case "two" -> on(args[1]).group(group(args[1], false), group(2, args[1], false));
            default -> on(args[1]).group(group(args[1], false));
        };
        Channel listener = bind(server, args[2], args.length > 3 ? SelfSigned.netty(Path.of(args[3]), args[4]) : null);
        Tether.announce(((InetSocketAddress) listener.localAddress()).getPort());
        listener.closeFuture().sync();
    }

    /** Why Netty cannot use this transport here, or null if it can. */
    public static @Nullable Throwable obstacle(String transport) {
        return switch (transport) {
            case "epoll" -> Epoll.unavailabilityCause();
            case "io_uring" -> IoUring.unavailabilityCause();
            default -> null;
        };
    }

    /** A group of one loop. */
    public static EventLoopGroup group(String transport, boolean daemon) {
        return group(1, transport, daemon);
    }

    private static EventLoopGroup group(int loops, String transport, boolean daemon) {
        IoHandlerFactory handlers = switch (transport) {
            case "epoll" -> EpollIoHandler.newFactory();
            case "io_uring" -> IoUringIoHandler.newFactory(rings());
            default -> NioIoHandler.newFactory();
        };
        return new MultiThreadIoEventLoopGroup(loops, new DefaultThreadFactory("netty", daemon), handlers);
    }

    /** Serves a pipeline on a {@link #group}, and returns the port. */
    public static int serve(EventLoopGroup group, String transport, String pipeline) throws InterruptedException {
        return ((InetSocketAddress)
                        bind(on(transport).group(group), pipeline, null).localAddress())
                .getPort();
    }

    private static IoUringIoHandlerConfig rings() {
        var buffers = IoUringBufferRingConfig.builder()
                .allocator(new IoUringFixedBufferRingAllocator(ByteBufAllocator.DEFAULT, 16 * 1024))
                .bufferRingSize((short) 1024)
                .batchSize(256)
                .bufferGroupId(BUFFER_GROUP);
        return new IoUringIoHandlerConfig().setBufferRingConfig(buffers.build()).setRingSize(4096);
    }

    private static ServerBootstrap on(String transport) {
        ServerBootstrap server = new ServerBootstrap();
        return switch (transport) {
            case "epoll" -> server.channel(EpollServerSocketChannel.class);
            case "io_uring" ->
                server.channel(IoUringServerSocketChannel.class)
                        .childOption(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, BUFFER_GROUP);
            default -> server.channel(NioServerSocketChannel.class);
        };
    }

    private static ServerBootstrap bridged(String transport) {
        return new ServerBootstrap()
                .group(new GyreEventLoopGroup(GyreServer.oneLoop(transport)))
                .channel(GyreServerSocketChannel.class);
    }

    private static Channel bind(ServerBootstrap server, String pipeline, @Nullable SslContext tls)
            throws InterruptedException {
        return server.childOption(ChannelOption.TCP_NODELAY, true)
                .childHandler(new NettyPipelines(pipeline, tls))
                .bind("127.0.0.1", 0)
                .sync()
                .channel();
    }
}
