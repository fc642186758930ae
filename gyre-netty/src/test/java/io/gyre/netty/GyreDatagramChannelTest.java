package io.gyre.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.DatagramPacket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.NotYetConnectedException;
import org.junit.jupiter.api.Test;

class GyreDatagramChannelTest extends OnEachTransport {
    private Bootstrap bootstrap() {
        return new Bootstrap().group(rig.group).channel(GyreDatagramChannel.class);
    }

    private Channel receiver(boolean autoRead) throws InterruptedException {
        bootstrap()
                .handler(recorder)
                .option(ChannelOption.AUTO_READ, autoRead)
                .bind(Rig.ANY_PORT)
                .sync();
        return recorder.channel();
    }

    private Channel sender() throws InterruptedException {
        return bootstrap().handler(new Rig.Idle()).bind(Rig.ANY_PORT).sync().channel();
    }

    private static DatagramPacket packet(Channel to, int size) {
        return new DatagramPacket(Unpooled.wrappedBuffer(Rig.randomBytes(size)), (InetSocketAddress) to.localAddress());
    }

    @Test
    void aDatagramThatFailsDoesSoAlone() throws Exception {
        Channel receiver = receiver(true);
        Channel sender = sender();
        sender.write(packet(receiver, 1));
        ChannelFuture tooLong = sender.write(packet(receiver, 70_000));
        sender.write(packet(receiver, 0));
        ChannelFuture unaddressed = sender.write(Unpooled.copyInt(1));
        sender.writeAndFlush(packet(receiver, 2)).sync();

        assertThat(tooLong.cause()).isInstanceOf(IOException.class).hasMessageContaining("too long");
        assertThat(unaddressed.cause()).isInstanceOf(NotYetConnectedException.class);
        for (int size : new int[] {1, 0, 2}) {
            assertThat(recorder.next(byte[].class)).isEqualTo(Rig.randomBytes(size));
        }
    }

    @Test
    void eachManualReadGivesTheNextDatagram() throws Exception {
        Channel receiver = receiver(false);
        Channel sender = sender();
        for (int size = 1; size <= 50; size++) {
            sender.write(packet(receiver, size));
        }
        sender.flush();
        for (int size = 1; size <= 50; size++) {
            receiver.read();
            assertThat(recorder.next(byte[].class)).isEqualTo(Rig.randomBytes(size));
            receiver.eventLoop().submit(() -> {}).sync();
            assertThat(recorder.events).isEmpty();
        }
    }
}
