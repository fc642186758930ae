package io.gyre.netty;

import io.gyre.channel.Channel;
import io.netty.channel.AbstractChannel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.DefaultChannelPipeline;
import io.netty.channel.EventLoop;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * The channel that a stage's Netty handlers see. It has no socket: what leaves either end of its pipeline is reported.
 */
final class CodecChannel extends AbstractChannel {
    /** Hears what leaves the pipeline. */
    interface Listener {
        void decoded(Object message);

        void event(Object event);

        void failed(Throwable cause);

        void encoded(Object message, ChannelPromise promise);

        /** A close has passed all the handlers. The channel stays open for input until {@link #destroy()}. */
        void closeRequested();
    }

    private static final ChannelMetadata METADATA = new ChannelMetadata(false);

    private final Channel<?> real;
    private final Listener listener;
    private final ChannelConfig config = new DefaultChannelConfig(this).setAllocator(CodecAllocator.INSTANCE);
    private volatile boolean open = true;

    CodecChannel(Channel<?> real, Listener listener) {
        super(null);
        this.real = real;
        this.listener = listener;
    }

    /** Tells the handlers that the channel has closed and removes them, which frees what they hold. */
    void destroy() {
        super.unsafe().close(newPromise());
    }

    @Override
    public Unsafe unsafe() {
        return ((SocketlessUnsafe) super.unsafe()).front;
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new SocketlessUnsafe();
    }

    private final class SocketlessUnsafe extends AbstractUnsafe {
        private final Unsafe front = new ForwardingUnsafe(this) {
            @Override
            public void write(Object message, ChannelPromise promise) {
                listener.encoded(message, promise);
            }

            @Override
            public void close(ChannelPromise promise) {
                listener.closeRequested();
                promise.trySuccess();
            }
        };

        @Override
        public void connect(SocketAddress to, @Nullable SocketAddress from, ChannelPromise promise) {
            promise.tryFailure(noSocket());
        }
    }

    @Override
    protected DefaultChannelPipeline newChannelPipeline() {
        return new DefaultChannelPipeline(this) {
            @Override
            protected void onUnhandledInboundMessage(ChannelHandlerContext context, Object message) {
                listener.decoded(message);
            }

            @Override
            protected void onUnhandledInboundUserEventTriggered(Object event) {
                listener.event(event);
            }

            @Override
            protected void onUnhandledInboundException(Throwable cause) {
                listener.failed(cause);
            }
        };
    }

    @Override
    public ChannelConfig config() {
        return config;
    }

    @Override
    public ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean isActive() {
        return open;
    }

    @Override
    protected boolean isCompatible(EventLoop loop) {
        return loop instanceof CodecLoop;
    }

    @Override
    protected SocketAddress localAddress0() {
        return real.localAddress();
    }

    @Override
    protected SocketAddress remoteAddress0() {
        return real.remoteAddress();
    }

    @Override
    protected void doClose() {
        open = false;
    }

    /** Gyre decides when to read. */
    @Override
    protected void doBeginRead() {}

    @Override
    protected void doBind(SocketAddress address) {
        throw noSocket();
    }

    @Override
    protected void doDisconnect() {
        throw noSocket();
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer queue) {
        throw noSocket();
    }

    private static UnsupportedOperationException noSocket() {
        return new UnsupportedOperationException("the socket belongs to the Gyre channel");
    }
}
