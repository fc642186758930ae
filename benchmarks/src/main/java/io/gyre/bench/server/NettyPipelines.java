package io.gyre.bench.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.string.LineEncoder;
import io.netty.handler.codec.string.LineSeparator;
import io.netty.handler.codec.string.StringDecoder;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Netty's echo pipelines. Handlers without state are shared between connections, to keep those small. */
final class NettyPipelines extends ChannelInitializer<Channel> {
    private static final int MOST_BYTES = 1024 * 1024;
    private static final ChannelHandler ECHO = new Echo();

    /** With a port behind it, the name of a proxy to that port. */
    private static final String PROXY = "proxy:";

    private final String name;
    private final @Nullable SslContext tls;

    NettyPipelines(String name, @Nullable SslContext tls) {
        this.name = name;
        this.tls = tls;
    }

    @Override
    protected void initChannel(Channel channel) {
        ChannelPipeline pipeline = channel.pipeline();
        if (tls != null) {
            pipeline.addLast(tls.newHandler(channel.alloc()));
        }
        if (name.startsWith(PROXY)) {
            NettyRelay.join(channel, Integer.parseInt(name.substring(PROXY.length())));
            return;
        }
        switch (name) {
            case "raw" -> {}
            case "lines" -> pipeline.addLast(new LineBasedFrameDecoder(MOST_BYTES), Text.DECODER, Text.ENCODER);
            case "orders" ->
                pipeline.addLast(new LineBasedFrameDecoder(MOST_BYTES), Text.DECODER, Text.ENCODER, new Work());
            case "crossing" ->
                pipeline.addLast(
                        // Without it, each write from another thread would need a flush of its own.
                        new FlushConsolidationHandler(
                                FlushConsolidationHandler.DEFAULT_EXPLICIT_FLUSH_AFTER_FLUSHES, true),
                        new LineBasedFrameDecoder(MOST_BYTES),
                        Text.DECODER,
                        Text.ENCODER,
                        new Crossing(GyreServer.otherLoop(channel.eventLoop().parent(), channel.eventLoop())));
            case "frames" -> addFrames(pipeline);
            case "fused-lines" -> pipeline.addLast(new FusedLines());
            case "fused-frames" -> pipeline.addLast(new FusedFrames());
            case "stages" -> NettyStages.addTo(pipeline);
            case "http" -> NettyHttp.addHttp(pipeline);
            case "websocket" -> NettyHttp.addWebSocket(pipeline);
            default -> throw new IllegalArgumentException("no pipeline is named " + name);
        }
        pipeline.addLast(ECHO);
    }

    static void addFrames(ChannelPipeline pipeline) {
        pipeline.addLast(new LengthFieldBasedFrameDecoder(MOST_BYTES, 0, 4, 0, 4), Prefixer.SHARED);
    }

    private static final class Text {
        static final ChannelHandler DECODER = new StringDecoder(UTF_8);
        static final ChannelHandler ENCODER = new LineEncoder(LineSeparator.UNIX, UTF_8);
    }

    /** Carries out the one verb of {@link Orders} that Netty is given. */
    private static final class Work extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object order) {
            Orders.work(Integer.parseInt(((String) order).substring("work ".length())));
            context.fireChannelRead(order);
        }
    }

    /** No promise for a write, and one flush for a batch of reads. */
    @ChannelHandler.Sharable
    private static final class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.write(message, context.voidPromise());
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            context.flush();
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (!(cause instanceof IOException)) {
                System.err.println(cause);
            }
            context.close();
        }
    }

    private static final class Crossing extends ChannelInboundHandlerAdapter {
        private final Executor other;

        Crossing(Executor other) {
            this.other = other;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object line) {
            other.execute(() -> context.writeAndFlush(line, context.voidPromise()));
        }
    }

    /** Copies a small frame behind its length, which costs less than the second buffer of LengthFieldPrepender. */
    @ChannelHandler.Sharable
    private static final class Prefixer extends ChannelOutboundHandlerAdapter {
        static final ChannelHandler SHARED = new Prefixer();

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            ByteBuf payload = (ByteBuf) message;
            int size = payload.readableBytes();
            ByteBuf frame = context.alloc().ioBuffer(Integer.BYTES + size);
            frame.writeInt(size).writeBytes(payload);
            payload.release();
            context.write(frame, promise);
        }
    }

    /** What an expert writes in place of a pipeline: one loop that answers a whole read into one buffer. */
    private abstract static class Fused extends ByteToMessageDecoder {
        /** Answers the first message, or returns false if it has not all arrived. */
        abstract boolean answer(ByteBuf requests, ByteBuf replies);

        @Override
        protected final void decode(ChannelHandlerContext context, ByteBuf requests, List<Object> out) {
            ByteBuf replies = context.alloc().ioBuffer(requests.readableBytes());
            boolean more = true;
            while (more) {
                more = answer(requests, replies);
            }
            if (replies.isReadable()) {
                out.add(replies);
            } else {
                replies.release();
            }
        }
    }

    private static final class FusedLines extends Fused {
        @Override
        boolean answer(ByteBuf requests, ByteBuf replies) {
            int start = requests.readerIndex();
            int end = requests.indexOf(start, requests.writerIndex(), (byte) '\n');
            if (end < 0) {
                return false;
            }
            String line = requests.toString(start, end - start, UTF_8);
            requests.readerIndex(end + 1);
            // The JDK's vectorised encoder and one copy, not writeCharSequence's loop over the characters.
            replies.writeBytes(line.getBytes(UTF_8)).writeByte('\n');
            return true;
        }
    }

    private static final class FusedFrames extends Fused {
        @Override
        boolean answer(ByteBuf requests, ByteBuf replies) {
            int available = requests.readableBytes() - Integer.BYTES;
            if (available < 0 || available < requests.getInt(requests.readerIndex())) {
                return false;
            }
            int size = requests.readInt();
            replies.writeInt(size).writeBytes(requests, size);
            return true;
        }
    }
}
