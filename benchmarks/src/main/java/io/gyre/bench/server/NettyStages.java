package io.gyre.bench.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import java.io.IOException;
import java.util.zip.CRC32C;

/**
 * The stages of {@link GyreStages}, in Netty. They are plain duplex handlers, which spares them the type matching and
 * the lists of Netty's codec base classes, and the checksum is read and appended in place.
 */
final class NettyStages {
    private NettyStages() {}

    static void addTo(ChannelPipeline pipeline) {
        NettyPipelines.addFrames(pipeline);
        pipeline.addLast(new Checksum(), new Text(), new Parser(), new Quota());
    }

    private static final class Checksum extends ChannelDuplexHandler {
        private final CRC32C crc = new CRC32C();

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
            ByteBuf frame = (ByteBuf) message;
            int end = frame.writerIndex() - Integer.BYTES;
            int expected = frame.getInt(end);
            if (sum(frame.writerIndex(end)) != expected) {
                frame.release();
                throw new IOException("wrong checksum");
            }
            context.fireChannelRead(frame);
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            ByteBuf payload = (ByteBuf) message;
            context.write(payload.writeInt(sum(payload)), promise);
        }

        private int sum(ByteBuf bytes) {
            crc.reset();
            crc.update(bytes.internalNioBuffer(bytes.readerIndex(), bytes.readableBytes()));
            return (int) crc.getValue();
        }
    }

    private static final class Text extends ChannelDuplexHandler {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            String text = bytes.toString(UTF_8);
            bytes.release();
            context.fireChannelRead(text);
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            context.write(ByteBufUtil.writeUtf8(context.alloc(), (String) message), promise);
        }
    }

    private static final class Parser extends ChannelDuplexHandler {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.fireChannelRead(Request.parse((String) message));
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            context.write(((Request) message).format(), promise);
        }
    }

    private static final class Quota extends ChannelDuplexHandler {
        private final Unanswered unanswered = new Unanswered();

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
            unanswered.add();
            context.fireChannelRead(message);
        }

        @Override
        public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
            unanswered.remove();
            context.write(message, promise);
        }
    }
}
