package io.gyre.netty;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Stage;
import io.netty.channel.ChannelHandler;

/**
 * Netty's decoders and encoders as layers of a Gyre pipeline. They need no {@link GyreEventLoopGroup}, so they run on
 * any group and in the simulator. A layer and its handlers belong to one connection: make them in its initializer.
 *
 * <p>Nothing is retained or released. A decoded message is on the heap, and may be kept and passed to any thread. A
 * write leaves its message as it was, so one message can be written many times, and must not be changed afterwards.
 *
 * <p>A handler's exception closes the channel, and so does a message whose {@code decoderResult()} is a failure. The
 * handlers cannot set timers.
 */
public final class NettyCodecs {
    private NettyCodecs() {}

    /**
     * {@return a stage between bytes and messages} Where the handlers have a {@code ByteBuf}, the type may be {@link
     * Bytes}.
     *
     * @param decoded what the handlers deliver; anything else closes the channel
     * @param encoded what can be written
     * @param handlers in the order of {@code addLast}, from the socket outwards
     */
    public static <I, O> Stage<Buffer, I, O, Buffer> newStage(
            Class<I> decoded, Class<O> encoded, ChannelHandler... handlers) {
        return new CodecStage<>(decoded, encoded, handlers);
    }

    /**
     * {@return a filter of the byte stream, such as compression}
     *
     * @param handlers in the order of {@code addLast}, from the socket outwards
     */
    public static ByteFilter newFilter(ChannelHandler... handlers) {
        return new StreamFilter(handlers);
    }

    private static final class StreamFilter extends CodecStage<Buffer, Buffer> implements ByteFilter {
        StreamFilter(ChannelHandler[] handlers) {
            super(Buffer.class, Buffer.class, handlers);
        }
    }
}
