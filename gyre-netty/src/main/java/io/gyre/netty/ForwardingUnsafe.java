package io.gyre.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.RecvByteBufAllocator;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/** Stands in front of a channel's operations, so that a subclass can change those that Netty has made final. */
abstract class ForwardingUnsafe implements Channel.Unsafe {
    private final Channel.Unsafe target;

    ForwardingUnsafe(Channel.Unsafe target) {
        this.target = target;
    }

    @Override
    @SuppressWarnings("deprecation") // Handle is deprecated, but is still what an allocator hands out.
    public RecvByteBufAllocator.Handle recvBufAllocHandle() {
        return target.recvBufAllocHandle();
    }

    @Override
    public @Nullable SocketAddress localAddress() {
        return target.localAddress();
    }

    @Override
    public @Nullable SocketAddress remoteAddress() {
        return target.remoteAddress();
    }

    @Override
    public void register(EventLoop loop, ChannelPromise promise) {
        target.register(loop, promise);
    }

    @Override
    public void bind(SocketAddress address, ChannelPromise promise) {
        target.bind(address, promise);
    }

    @Override
    public void connect(SocketAddress to, @Nullable SocketAddress from, ChannelPromise promise) {
        target.connect(to, from, promise);
    }

    @Override
    public void disconnect(ChannelPromise promise) {
        target.disconnect(promise);
    }

    @Override
    public void close(ChannelPromise promise) {
        target.close(promise);
    }

    @Override
    public void closeForcibly() {
        target.closeForcibly();
    }

    @Override
    public void deregister(ChannelPromise promise) {
        target.deregister(promise);
    }

    @Override
    public void beginRead() {
        target.beginRead();
    }

    @Override
    public void write(Object message, ChannelPromise promise) {
        target.write(message, promise);
    }

    @Override
    public void flush() {
        target.flush();
    }

    @Override
    public ChannelPromise voidPromise() {
        return target.voidPromise();
    }

    @Override
    public @Nullable ChannelOutboundBuffer outboundBuffer() {
        return target.outboundBuffer();
    }
}
