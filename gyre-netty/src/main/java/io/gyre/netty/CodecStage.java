package io.gyre.netty;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Pinning;
import io.gyre.channel.Stage;
import io.gyre.channel.StageContext;
import io.netty.channel.ChannelHandler;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The stage behind {@link NettyCodecs}. It starts a {@link CodecSession} when it meets its connection.
 *
 * @param <I> what it delivers
 * @param <O> what is written to it
 */
class CodecStage<I, O> implements Stage<Buffer, I, O, Buffer>, Pinning {
    private final Class<I> decoded;
    private final Class<O> encoded;
    private final List<ChannelHandler> handlers;
    private @Nullable CodecSession<I> session;

    CodecStage(Class<I> decoded, Class<O> encoded, ChannelHandler[] handlers) {
        NettyVersion.require();
        this.decoded = requireNonNull(decoded, "decoded");
        this.encoded = requireNonNull(encoded, "encoded");
        this.handlers = List.of(handlers);
    }

    private CodecSession<I> session(StageContext<I, Buffer> context) throws Exception {
        if (session == null) {
            session = new CodecSession<>(context, decoded, handlers);
            session.open();
        } else if (!session.serves(context)) {
            throw new IllegalStateException(
                    "a stage of Netty handlers serves one connection: make a new one in each initializer");
        }
        return session;
    }

    @Override
    public final void onOpen(StageContext<I, Buffer> context) throws Exception {
        session(context);
    }

    @Override
    public final void onMessage(StageContext<I, Buffer> context, Buffer in) throws Exception {
        // The rest of a stream is offered again, as pauses allow. A frame from an earlier layer comes once.
        boolean stream = context.unreadBytes() == in.size();
        session(context).decode(in, stream ? Math.min(in.size(), CodecInput.PIECE_BYTES) : in.size());
    }

    @Override
    public final void onEndOfInput(StageContext<I, Buffer> context) throws Exception {
        session(context).decodeLast();
        context.endInput();
    }

    @Override
    public final void onWrite(StageContext<I, Buffer> context, O message) throws Exception {
        session(context).encode(encoded.cast(message));
    }

    @Override
    public final void onFlush(StageContext<I, Buffer> context) throws Exception {
        session(context).flush();
    }

    @Override
    public final void onShutdownOutput(StageContext<I, Buffer> context) throws Exception {
        session(context).endOutput(context::shutdownOutput);
    }

    @Override
    public final void onCloseRequest(StageContext<I, Buffer> context) throws Exception {
        session(context).endOutput(context::close);
    }

    /** A codec keeps no account of its messages, so there is nothing to tell it. */
    @Override
    public final void onDiscard(StageContext<I, Buffer> context, O message, Throwable cause) {}

    @Override
    public final void onRemove(StageContext<I, Buffer> context) throws Exception {
        session(context).remove();
    }

    @Override
    public final void onClose(StageContext<I, Buffer> context, @Nullable Throwable cause) {
        if (session != null && session.serves(context)) {
            session.destroy();
        }
    }

    @Override
    public final long pinnedBytes() {
        return session == null ? 0 : session.heldBytes();
    }
}
