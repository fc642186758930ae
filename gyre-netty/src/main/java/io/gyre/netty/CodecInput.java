package io.gyre.netty;

import io.gyre.buffer.internal.SegmentPool;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds Netty's decoders to a channel's limits, by counting what goes in and what comes out. For its loop alone. */
final class CodecInput {
    /**
     * How much the decoders get at a time. A Netty decoder runs to the end of its input, so this bounds what is decoded
     * ahead of a pause. Deflate expands it to about 2 MiB at most, which is within the default limits.
     */
    static final int PIECE_BYTES = 2048;

    private final SegmentPool pool;
    private final ChannelPipeline pipeline;
    private final @Nullable ByteToMessageDecoder firstDecoder;

    /** The bytes of the latest pieces that have had no result, which the decoders presumably still hold. */
    private long held;

    /** What counts against the group's memory for the decoders. */
    private long charged;

    private boolean hadResult;
    private long decodedFromPiece;

    /** Where the first decoder gathers its input. */
    private @Nullable ByteBuf gathered;

    CodecInput(SegmentPool pool, ChannelPipeline pipeline, List<ChannelHandler> handlers) {
        this.pool = pool;
        this.pipeline = pipeline;
        firstDecoder = firstDecoder(handlers);
        if (firstDecoder != null) {
            // A decoder has no other public way to tell what it has left unread.
            firstDecoder.setCumulator((allocator, earlier, more) ->
                    gathered = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(allocator, earlier, more));
        }
    }

    private static @Nullable ByteToMessageDecoder firstDecoder(List<ChannelHandler> handlers) {
        for (ChannelHandler handler : handlers) {
            if (handler instanceof ByteToMessageDecoder decoder) {
                return decoder;
            }
        }
        return null;
    }

    void beginPiece() {
        hadResult = false;
        decodedFromPiece = 0;
    }

    void decoded(int bytes, Limits limits) throws LimitExceededException {
        hadResult = true;
        decodedFromPiece += bytes;
        long limit = Math.max(limits.maxUnreadBytes(), (long) limits.maxFrameBytes() + PIECE_BYTES);
        if (decodedFromPiece > limit) {
            throw new LimitExceededException("what was decoded at once", decodedFromPiece, "maxUnreadBytes", limit);
        }
    }

    /** The handlers have written something. In reply to a ping, that is all that comes of the input. */
    void answered() {
        hadResult = true;
    }

    void endPiece(int bytes, Limits limits) throws LimitExceededException {
        held = hadResult ? 0 : held + bytes;
        if (unread() == 0) {
            gathered = null;
        }
        charge(Math.max(held, gathered == null ? 0 : gathered.capacity()));
        limits.checkFrame(held);
    }

    /** How many bytes the first decoder has been given and has not read. One that removed itself has passed them on. */
    int unread() {
        return gathered == null || pipeline.context(firstDecoder) == null ? 0 : gathered.readableBytes();
    }

    long charged() {
        return charged;
    }

    void clear() {
        charge(0);
        gathered = null;
    }

    private void charge(long bytes) {
        if (bytes != charged) {
            pool.chargeOther(bytes - charged);
            charged = bytes;
        }
    }
}
