package io.gyre.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundHandler;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import java.util.List;

/**
 * Stands between two encoders of a stage, and gives each buffer that passes its own indexes. One encoder may pass on a
 * part of the user's message as it is, such as an element of a Redis array, and the next may read that to its end.
 */
@ChannelHandler.Sharable
final class IndexGuard extends ChannelOutboundHandlerAdapter {
    private static final IndexGuard INSTANCE = new IndexGuard();

    private IndexGuard() {}

    /** Adds the handlers in order, with a guard between each outbound handler and the next. */
    static void addAll(ChannelPipeline pipeline, List<ChannelHandler> handlers) {
        boolean hasEncoder = false;
        for (ChannelHandler handler : handlers) {
            if (handler instanceof ChannelOutboundHandler) {
                if (hasEncoder) {
                    pipeline.addLast(INSTANCE);
                }
                hasEncoder = true;
            }
            pipeline.addLast(handler);
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        context.write(message instanceof ByteBuf bytes ? bytes.duplicate() : message, promise);
    }
}
