package io.gyre.bench.server;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.uring.IoUringChannelOption;
import io.netty.channel.uring.IoUringSocketChannel;

/** One direction of a TCP proxy in Netty: both ends on one loop, one flush for a batch of reads, and back-pressure. */
final class NettyRelay extends ChannelInboundHandlerAdapter {
    private final Channel other;

    private NettyRelay(Channel other) {
        this.other = other;
    }

    /** Joins a new client to a port of loopback, and reads nothing from it until that has connected. */
    static void join(Channel client, int port) {
        client.config().setAutoRead(false);
        var bootstrap = new Bootstrap()
                .group(client.eventLoop())
                .channel(client.getClass())
                .option(ChannelOption.TCP_NODELAY, true)
                .handler(new NettyRelay(client));
        if (client instanceof IoUringSocketChannel) {
            bootstrap.option(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, NettyServer.BUFFER_GROUP);
        }
        bootstrap.connect("127.0.0.1", port).addListener((ChannelFutureListener) connected -> {
            if (connected.isSuccess()) {
                client.pipeline().addLast(new NettyRelay(connected.channel()));
                client.config().setAutoRead(true);
            } else {
                client.close();
            }
        });
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        other.write(message, other.voidPromise());
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        other.flush();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        other.config().setAutoRead(context.channel().isWritable());
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        other.close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.close();
    }
}
