package io.gyre.bench.server;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.unix.SegmentedDatagramPacket;
import io.netty.channel.uring.IoUringChannelOption;
import io.netty.channel.uring.IoUringDatagramChannel;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** A Netty UDP echo with one loop. Arguments: {@code TRANSPORT single|joined}, for how replies are written. */
public final class NettyUdp {
    private static final int DATAGRAM_ROOM = 2048;
    private static final int RUN_ROOM = 65_536;
    private static final int DATAGRAMS_IN_A_READ = 64;
    private static final int RUNS_IN_A_READ = 8;

    private NettyUdp() {}

    public static void main(String[] args) throws InterruptedException {
        var server = new Bootstrap().group(NettyServer.group(args[0], false));
        int room = switch (args[0]) {
            case "epoll" -> {
                server.channel(EpollDatagramChannel.class)
                        .option(EpollChannelOption.UDP_GRO, true)
                        .option(EpollChannelOption.MAX_DATAGRAM_PAYLOAD_SIZE, RUN_ROOM);
                yield RUNS_IN_A_READ * RUN_ROOM;
            }
            // This transport has no UDP_GRO.
            case "io_uring" -> {
                server.channel(IoUringDatagramChannel.class)
                        .option(IoUringChannelOption.MAX_DATAGRAM_PAYLOAD_SIZE, DATAGRAM_ROOM);
                yield DATAGRAMS_IN_A_READ * DATAGRAM_ROOM;
            }
            default -> {
                server.channel(NioDatagramChannel.class);
                yield DATAGRAM_ROOM;
            }
        };
        Channel channel = server.option(
                        ChannelOption.RECVBUF_ALLOCATOR,
                        new FixedRecvByteBufAllocator(room).maxMessagesPerRead(DATAGRAMS_IN_A_READ))
                .option(ChannelOption.SO_RCVBUF, GyreServer.UDP_RECEIVE_BUFFER)
                .handler(args[1].equals("single") ? new Echo() : new SegmentingEcho())
                .bind("127.0.0.1", 0)
                .sync()
                .channel();
        Tether.announce(((InetSocketAddress) channel.localAddress()).getPort());
        channel.closeFuture().sync();
    }

    private static class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            var request = (DatagramPacket) message;
            var _ = context.write(new DatagramPacket(request.content(), request.sender()), context.voidPromise());
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            context.flush();
        }
    }

    /** Netty leaves it to the handler to join replies. This one takes every datagram to be of one size. */
    private static final class SegmentingEcho extends Echo {
        private static final int MOST_RUN_BYTES = 65_507;
        private static final int LONGEST_RUN = 64;

        private final List<DatagramPacket> run = new ArrayList<>();

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            var request = (DatagramPacket) message;
            boolean full = run.size() == LONGEST_RUN
                    || (run.size() + 1) * request.content().readableBytes() > MOST_RUN_BYTES;
            if (!run.isEmpty()
                    && (full || !request.sender().equals(run.getFirst().sender()))) {
                writeRun(context);
            }
            run.add(request);
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            if (!run.isEmpty()) {
                writeRun(context);
            }
            context.flush();
        }

        private void writeRun(ChannelHandlerContext context) {
            int size = run.getFirst().content().readableBytes();
            // A composite buffer would save this copy, but measures no faster.
            ByteBuf joined = context.alloc().directBuffer(size * run.size());
            for (DatagramPacket request : run) {
                joined.writeBytes(request.content());
                request.release();
            }
            var _ = context.write(
                    new SegmentedDatagramPacket(joined, size, run.getFirst().sender()), context.voidPromise());
            run.clear();
        }
    }
}
