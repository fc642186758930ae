package io.gyre.netty;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Limits;
import io.gyre.channel.StageContext;
import io.gyre.loop.internal.LoopCore;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.util.ReferenceCountUtil;
import java.io.EOFException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs one connection's Netty handlers inside a stage's callbacks. Netty reports a failure as an event or in a future;
 * here it is thrown from the callback that caused it, and nothing that the handlers produced after it is passed on.
 *
 * @param <I> what it delivers
 */
final class CodecSession<I> implements CodecChannel.Listener {
    private enum State {
        OPEN,

        /** The handlers have been asked to close, which is when an encoder writes its trailer. */
        ENDING,

        /** A close has passed the handlers. They may still decode. */
        ENDED,

        /** A handler has closed of its own accord, so later input is dropped. */
        QUIT,

        DESTROYED
    }

    private final StageContext<I, Buffer> context;
    private final Class<I> type;
    private final List<ChannelHandler> handlers;
    private final CodecLoop loop = new CodecLoop(this::runLater);
    private final CodecChannel channel;
    private final ChannelPipeline pipeline;
    private final CodecInput input;

    /**
     * The encoded parts of a user's message. They wait here, so that a message that fails half way sends nothing, and
     * so that a layer below makes one frame of them.
     */
    private final Buffer output;

    /** Whether a message waits in the output. It may have no bytes, and still be a frame to the layer below. */
    private boolean hasOutput;

    private State state = State.OPEN;
    private @Nullable Throwable failure;

    /** Whether a message of the user's is passing the encoders. */
    private boolean encoding;

    /** What to do once the output has ended. */
    private @Nullable Runnable afterEnd;

    CodecSession(StageContext<I, Buffer> context, Class<I> type, List<ChannelHandler> handlers) {
        this.context = context;
        this.type = type;
        this.handlers = handlers;
        channel = new CodecChannel(context.channel(), this);
        pipeline = channel.pipeline();
        input = new CodecInput(LoopCore.of(context.channel().loop()).pool(), pipeline, handlers);
        output = context.newBuffer();
    }

    boolean serves(StageContext<?, ?> other) {
        return context == other;
    }

    long heldBytes() {
        return input.charged();
    }

    void open() throws Exception {
        call(() -> {
            IndexGuard.addAll(pipeline, handlers);
            watch(loop.register(channel));
        });
    }

    void decode(Buffer in, int count) throws Exception {
        if (state == State.QUIT) {
            in.clear();
            return;
        }
        input.beginPiece();
        ByteBuf piece = CodecMessages.take(in, count);
        call(() -> pipeline.fireChannelRead(piece).fireChannelReadComplete());
        input.endPiece(count, limits());
    }

    void decodeLast() throws Exception {
        if (state == State.QUIT) {
            return;
        }
        input.beginPiece();
        call(() -> pipeline.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE));
        if (input.unread() > 0) {
            throw new EOFException("the input ended inside a message, with " + input.unread() + " bytes undecoded");
        }
    }

    void encode(Object message) throws Exception {
        Object lent = CodecMessages.forEncoder(message);
        call(() -> {
            encoding = true;
            ChannelFuture write = pipeline.write(lent);
            encoding = false;
            watch(write);
        });
    }

    void flush() throws Exception {
        call(pipeline::flush);
    }

    /** Has the encoders finish their streams, and then takes the next step. */
    void endOutput(Runnable next) throws Exception {
        afterEnd = next;
        call(() -> {
            if (state == State.OPEN) {
                state = State.ENDING;
                watch(pipeline.close());
            }
        });
    }

    void remove() throws Exception {
        try {
            if (input.unread() > 0) {
                throw new IllegalStateException("a stage of Netty handlers was removed with " + input.unread()
                        + " bytes that they had taken and not decoded");
            }
            endOutput(() -> {});
        } finally {
            destroy();
        }
    }

    void destroy() {
        state = State.DESTROYED;
        input.clear();
        if (channel.isRegistered()) {
            loop.run(channel::destroy);
        }
    }

    private void call(Runnable action) throws Exception {
        loop.run(action);
        Throwable cause = failure;
        failure = null;
        if (cause != null) {
            output.clear();
            hasOutput = false;
            if (cause instanceof Error error) {
                throw error;
            }
            throw cause instanceof Exception exception ? exception : new Exception(cause);
        }
        passOutput();
        Runnable next = afterEnd;
        if ((state == State.ENDED || state == State.QUIT) && next != null) {
            afterEnd = null;
            next.run();
        }
    }

    private void passOutput() {
        if (hasOutput) {
            hasOutput = false;
            context.write(output);
        }
    }

    private void runLater(Runnable task) {
        context.execute(() -> {
            try {
                call(task);
            } catch (Exception e) {
                context.fail(e);
            }
        });
    }

    private void watch(ChannelFuture future) {
        future.addListener(done -> {
            if (!done.isSuccess()) {
                failed(done.cause());
            }
        });
    }

    private Limits limits() {
        return context.channel().limits();
    }

    private boolean isPassingOn() {
        return failure == null && state != State.DESTROYED;
    }

    @Override
    public void decoded(Object message) {
        try {
            Throwable bad = CodecMessages.failureOf(message);
            if (bad != null) {
                failed(bad);
            }
            if (!isPassingOn() || state == State.QUIT) {
                ReferenceCountUtil.release(message);
                return;
            }
            int size = CodecMessages.sizeOf(message);
            I kept = CodecMessages.forUser(message, type);
            if (type != Buffer.class) {
                limits().checkFrame(size);
            }
            input.decoded(size, limits());
            context.deliver(kept);
        } catch (Exception e) {
            failed(e);
        }
    }

    @Override
    public void event(Object event) {
        if (isPassingOn() && event != ChannelInputShutdownEvent.INSTANCE) {
            context.fire(event);
        }
    }

    @Override
    public void failed(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    @Override
    public void encoded(Object message, ChannelPromise promise) {
        if (isPassingOn() && message instanceof ByteBuf bytes) {
            input.answered();
            addOutput(bytes);
        } else {
            failed(new IllegalArgumentException("no Netty handler of this stage encodes a "
                    + message.getClass().getName()));
            ReferenceCountUtil.release(message);
        }
        if (encoding) {
            // An encoder that throws first writes what it has, and only then fails this same promise.
            loop.execute(promise::trySuccess);
        } else {
            promise.trySuccess();
        }
    }

    /** What a handler writes of its own accord, such as its last words on bad input, leaves at once and on its own. */
    private void addOutput(ByteBuf bytes) {
        if (!encoding) {
            passOutput();
        }
        CodecMessages.moveTo(output, bytes);
        hasOutput = true;
        if (!encoding) {
            passOutput();
        }
    }

    @Override
    public void closeRequested() {
        if (state == State.OPEN) {
            state = State.QUIT;
            // A timer runs after what has been decoded has reached the application, which a close would prevent.
            context.schedule(context::close, Duration.ZERO);
        } else if (state == State.ENDING) {
            state = State.ENDED;
        }
    }
}
