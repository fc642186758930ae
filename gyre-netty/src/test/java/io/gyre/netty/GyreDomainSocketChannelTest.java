package io.gyre.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.transport.AbstractUnixAddress;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.unix.DomainSocketAddress;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.UnsupportedAddressTypeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What is particular to the bridge. Netty's own suite covers the behaviour that every connection has. */
class GyreDomainSocketChannelTest extends OnEachTransport {
    private ChannelFuture bind(SocketAddress address) {
        return new ServerBootstrap()
                .group(rig.group)
                .channel(GyreServerDomainSocketChannel.class)
                .childHandler(recorder)
                .bind(address);
    }

    private ChannelFuture connect(SocketAddress address) {
        return new Bootstrap()
                .group(rig.group)
                .channel(GyreDomainSocketChannel.class)
                .handler(new Rig.Idle())
                .connect(address);
    }

    @Test
    void bothClassesOfAddressWorkAndComeBackAsGiven(@TempDir Path directory) throws Exception {
        Path path = directory.resolve("socket");
        for (SocketAddress address :
                List.of(UnixDomainSocketAddress.of(path), new DomainSocketAddress(path.toFile()))) {
            Channel server = bind(address).sync().channel();
            Channel client = connect(address).sync().channel();
            Channel child = recorder.channel();
            assertThat(List.of(server.localAddress(), child.localAddress(), client.remoteAddress()))
                    .containsOnly(address);
            assertThat(List.of(child.remoteAddress(), client.localAddress())).hasOnlyElementsOfType(address.getClass());
            assertThat(child.config()
                            .getOption(NioChannelOption.of(ExtendedSocketOptions.SO_PEERCRED))
                            .user())
                    .isEqualTo(Files.getOwner(path));

            client.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {7})).sync();
            client.close();
            assertThat(recorder.bytes(1)).containsExactly(7);
            assertThat(recorder.next(String.class)).isEqualTo(Recorder.INACTIVE);
            server.close().sync();
            assertThat(path).doesNotExist();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aPathThatBeginsWithNulIsAnAbstractName() throws Exception {
        assumeTrue(Set.of("epoll", "io_uring").contains(transport.name()), "needs epoll or io_uring");
        String name = "gyre-test-" + UUID.randomUUID();
        var address = new DomainSocketAddress("\0" + name);
        assertThat(bind(address).sync().channel().localAddress()).isEqualTo(address);
        connect(AbstractUnixAddress.of(name)).sync();
        assertThat(recorder.channel().localAddress()).isEqualTo(address);
    }

    @Test
    void wrongAddressesAreRefused(@TempDir Path directory) throws Exception {
        var absent = UnixDomainSocketAddress.of(directory.resolve("absent"));
        assertThat(connect(absent).await().cause())
                .isInstanceOf(IOException.class)
                .hasMessageContaining("absent");
        for (ChannelFuture mixed :
                List.of(bind(Rig.ANY_PORT), connect(Rig.ANY_PORT), rig.client().connect(absent))) {
            assertThat(mixed.await().cause()).isInstanceOf(UnsupportedAddressTypeException.class);
        }
    }
}
