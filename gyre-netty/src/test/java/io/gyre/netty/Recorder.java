package io.gyre.netty;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DatagramPacket;
import java.io.ByteArrayOutputStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** Keeps what channels tell their handler, in order: each channel as it becomes active, bytes, events and failures. */
@ChannelHandler.Sharable
final class Recorder extends ChannelInboundHandlerAdapter {
    static final String INACTIVE = "inactive";

    final BlockingQueue<Object> events = new LinkedBlockingQueue<>();

    <T> T next(Class<T> type) throws InterruptedException {
        Object event = events.poll(Rig.PATIENCE_SECONDS, SECONDS);
        assertThat(event).isInstanceOf(type);
        return type.cast(event);
    }

    Channel channel() throws InterruptedException {
        return next(Channel.class);
    }

    byte[] bytes(int count) throws InterruptedException {
        var all = new ByteArrayOutputStream();
        while (all.size() < count) {
            all.writeBytes(next(byte[].class));
        }
        return all.toByteArray();
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        events.add(context.channel());
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf content = message instanceof DatagramPacket packet ? packet.content() : (ByteBuf) message;
        events.add(ByteBufUtil.getBytes(content));
        content.release();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        events.add(event);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        events.add(cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        events.add(INACTIVE);
    }
}
