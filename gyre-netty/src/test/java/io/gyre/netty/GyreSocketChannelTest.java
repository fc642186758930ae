package io.gyre.netty;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.loop.CloseCause;
import io.gyre.transport.Transport;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelOutputShutdownException;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioChannelOption;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** What is particular to the bridge. Netty's own suite covers the behaviour that every channel has. */
class GyreSocketChannelTest extends OnEachTransport {
    /** More than the kernel's buffers take, once the sender's is small. */
    private static final byte[] LARGE = Rig.randomBytes(2 * 1024 * 1024);

    private Socket peer;

    private SocketChannel accept(boolean autoRead) throws Exception {
        peer = rig.connect(rig.server(recorder)
                .childOption(ChannelOption.SO_SNDBUF, 64 * 1024)
                .childOption(ChannelOption.AUTO_READ, autoRead));
        return (SocketChannel) recorder.channel();
    }

    /** Writes what the peer has no room for, and returns once the rest is waiting. */
    private static ChannelFuture stall(Channel channel, Object message) throws InterruptedException {
        ChannelFuture write = channel.writeAndFlush(message);
        channel.eventLoop().submit(() -> {}).sync();
        assertThat(write.isDone()).isFalse();
        return write;
    }

    private static ByteBuf direct(byte[] bytes) {
        return Unpooled.directBuffer(bytes.length).writeBytes(bytes);
    }

    @Test
    void everyFlushReachesTheKernelBeforeACloseThatFollowsIt() throws Exception {
        Channel channel = accept(true);
        channel.eventLoop().execute(() -> {
            for (byte i = 0; i < 5; i++) {
                channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {i}));
            }
            channel.close();
        });
        assertThat(peer.getInputStream().readAllBytes()).containsExactly(0, 1, 2, 3, 4);
    }

    @Test
    void messagesOfEveryKindAndSizeLeaveInOrder(@TempDir Path directory) throws Exception {
        Path file = Files.write(directory.resolve("large"), LARGE);
        Channel channel = accept(true);
        Random random = new Random(1);
        for (int at = 0, size; at < LARGE.length; at += size) {
            size = Math.min(random.nextInt(1 << random.nextInt(20)), LARGE.length - at);
            byte[] part = Arrays.copyOfRange(LARGE, at, at + size);
            channel.write(
                    switch (random.nextInt(4)) {
                        case 0 -> Unpooled.wrappedBuffer(part);
                        case 1 -> direct(part);
                        case 2 ->
                            Unpooled.wrappedBuffer(
                                    direct(Arrays.copyOf(part, size / 2)),
                                    direct(Arrays.copyOfRange(part, size / 2, size)));
                        default -> new DefaultFileRegion(file.toFile(), at, size);
                    });
            if (random.nextInt(8) == 0) {
                channel.flush();
            }
        }
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        assertThat(peer.getInputStream().readAllBytes()).isEqualTo(LARGE);
    }

    @Test
    void closingFailsAndReleasesAWriteInFlight() throws Exception {
        Channel channel = accept(true);
        ByteBuf buffer = direct(LARGE);
        ChannelFuture write = stall(channel, buffer);
        channel.close();
        assertThat(write.await().cause()).isInstanceOf(ClosedChannelException.class);
        Rig.await(() -> buffer.refCnt() == 0);
    }

    @Test
    void endingTheOutputDuringAWriteLeavesThePeerAnIntactPrefix() throws Exception {
        SocketChannel channel = accept(true);
        ByteBuf buffer = direct(LARGE);
        ChannelFuture write = stall(channel, buffer);
        channel.shutdownOutput().sync();
        assertThat(write.await().cause()).isInstanceOf(ChannelOutputShutdownException.class);
        byte[] received = peer.getInputStream().readAllBytes();
        assertThat(received).isNotEmpty().isEqualTo(Arrays.copyOf(LARGE, received.length));
        assertThat(buffer.refCnt()).isZero();
    }

    @Test
    void aGracefulShutdownDeliversWhatWasWritten() throws Exception {
        stall(accept(true), Unpooled.wrappedBuffer(LARGE));
        rig.group.shutdownGracefully(0, Rig.PATIENCE_SECONDS, SECONDS);
        assertThat(peer.getInputStream().readAllBytes()).isEqualTo(LARGE);
        assertThat(recorder.next(String.class)).isEqualTo(Recorder.INACTIVE);
    }

    @Test
    void aShutdownThatRunsOutOfTimeStillTellsHandlers() throws Exception {
        Channel channel = accept(true);
        ChannelFuture write = stall(channel, Unpooled.wrappedBuffer(LARGE));
        rig.group.gyre().shutdownNow();
        rig.group.terminationFuture().sync();
        assertThat(write.cause()).isInstanceOf(ClosedChannelException.class);
        assertThat(recorder.events).containsExactly(Recorder.INACTIVE);
        assertThat(((GyreEventLoop) channel.eventLoop()).gyre().stats().closes())
                .containsEntry(CloseCause.SHUTDOWN, 1L);
    }

    @Test
    void aPausedChannelKeepsItsBytesAndThePeersEndUntilAsked() throws Exception {
        Channel channel = accept(true);
        channel.eventLoop().submit(() -> channel.config().setAutoRead(false)).sync();
        peer.getOutputStream().write(new byte[] {1, 2, 3});
        peer.shutdownOutput();
        Rig.await(() -> rig.bytesReceived() == 3);
        channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {4})).sync();
        assertThat(recorder.events).isEmpty();

        channel.config().setAutoRead(true);
        assertThat(recorder.bytes(3)).containsExactly(1, 2, 3);
        assertThat(recorder.next(String.class)).isEqualTo(Recorder.INACTIVE);
        assertThat(peer.getInputStream().readAllBytes()).containsExactly(4);
    }

    @Test
    void aChannelMovesToAnotherLoopWithBytesWaitingBothWays(@TempDir Path directory) throws Exception {
        Path file = Files.write(directory.resolve("large"), LARGE);
        Channel channel = accept(true);
        channel.eventLoop().submit(() -> channel.config().setAutoRead(false)).sync();
        peer.getOutputStream().write(new byte[] {1, 2, 3});
        Rig.await(() -> rig.bytesReceived() == 3);
        ChannelFuture write = stall(channel, new DefaultFileRegion(file.toFile(), 0, LARGE.length));

        GyreEventLoop other = rig.otherLoop(channel);
        channel.deregister().sync();
        peer.getOutputStream().write(4);
        other.register(channel).sync();
        channel.config().setAutoRead(true);

        assertThat(recorder.bytes(4)).containsExactly(1, 2, 3, 4);
        assertThat(peer.getInputStream().readNBytes(LARGE.length)).isEqualTo(LARGE);
        write.sync();
        assertThat(channel.eventLoop()).isSameAs(other);
    }

    @Test
    void aServerThatIsPausedLosesNoConnection() throws Exception {
        Channel server = rig.server(recorder)
                .option(ChannelOption.AUTO_READ, false)
                .bind(Rig.ANY_PORT)
                .sync()
                .channel();
        for (int i = 0; i < 5; i++) {
            rig.connect(server.localAddress());
        }
        for (int i = 0; i < 5; i++) {
            server.read();
            assertThat(recorder.channel().parent()).isSameAs(server);
        }
    }

    @Test
    void aConnectionThatIsResetBeforeItIsAcceptedDoesNotTroubleTheServer() throws Exception {
        Channel server = rig.server(recorder)
                .option(ChannelOption.AUTO_READ, false)
                .bind(Rig.ANY_PORT)
                .sync()
                .channel();
        Socket hasty = rig.connect(server.localAddress());
        SocketAddress address = hasty.getLocalSocketAddress();
        hasty.setSoLinger(true, 0);
        hasty.close();
        server.read();
        assertThat(recorder.channel().remoteAddress()).isEqualTo(address);
        assertThat(recorder.next(IOException.class)).hasMessageContaining("reset");
    }

    @Test
    void aPortIsFreeOnceItsServerHasClosed() throws Exception {
        SocketAddress address = Rig.ANY_PORT;
        for (int i = 0; i < 20; i++) {
            Channel server = rig.server(recorder).bind(address).sync().channel();
            address = server.localAddress();
            server.eventLoop().submit(() -> {}).sync();
            assertThat(server.close().sync().channel().isOpen()).isFalse();
        }
    }

    @Test
    void aClientsPortIsFreeInItsCloseListener() throws Exception {
        SocketAddress server =
                rig.server(recorder).bind(Rig.ANY_PORT).sync().channel().localAddress();
        // A reset leaves no TIME_WAIT, so only the descriptor could hold the port.
        Channel client = rig.client()
                .option(ChannelOption.SO_LINGER, 0)
                .connect(server, Rig.ANY_PORT)
                .sync()
                .channel();
        var rebound = new FutureTask<Void>(() -> {
            try (var successor = new Socket()) {
                successor.bind(client.localAddress());
                return null;
            }
        });
        client.closeFuture().addListener(_ -> rebound.run());
        client.close();
        rebound.get();
    }

    @Test
    void aClientHearsOfAShutdownThatRunsOutOfTime() throws Exception {
        try (var listener = new ServerSocket(0, 1, Rig.ANY_PORT.getAddress())) {
            rig.client()
                    .handler(recorder)
                    .option(ChannelOption.SO_SNDBUF, 64 * 1024)
                    .connect(listener.getLocalSocketAddress());
            Channel channel = recorder.channel();
            ChannelFuture write = stall(channel, Unpooled.wrappedBuffer(LARGE));
            rig.group.gyre().shutdownNow();
            rig.group.terminationFuture().sync();
            assertThat(write.cause()).isInstanceOf(ClosedChannelException.class);
            assertThat(channel.closeFuture().isDone()).isTrue();
            assertThat(recorder.events).containsExactly(Recorder.INACTIVE);
        }
    }

    @Test
    void theRemoteAddressKeepsTheHostNameThatWasConnectedTo() throws Exception {
        var server = (InetSocketAddress)
                rig.server(recorder).bind(Rig.ANY_PORT).sync().channel().localAddress();
        var named = new InetSocketAddress(
                InetAddress.getByAddress("db.invalid", server.getAddress().getAddress()), server.getPort());
        var udp = new Bootstrap()
                .group(rig.group)
                .channel(GyreDatagramChannel.class)
                .handler(new Rig.Idle());
        for (Bootstrap client : List.of(rig.client(), udp)) {
            var remote =
                    (InetSocketAddress) client.connect(named).sync().channel().remoteAddress();
            assertThat(remote.getHostString()).isEqualTo("db.invalid");
        }
    }

    @Test
    void aConnectThatHangsTimesOutAndCloses() throws Exception {
        try (var silent = new SilentListener(0)) {
            ChannelFuture timed = rig.client()
                    .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 20)
                    .connect(silent.address());
            assertThat(timed.await().cause())
                    .isInstanceOf(ConnectTimeoutException.class)
                    .hasMessageContaining(":" + silent.address().getPort());
            timed.channel().closeFuture().sync();

            Channel channel = rig.client().register().sync().channel();
            ChannelFuture first = channel.connect(silent.address());
            assertThat(channel.connect(silent.address()).await().cause())
                    .isInstanceOf(ConnectionPendingException.class);
            channel.close();
            assertThat(first.await().cause()).isInstanceOf(ClosedChannelException.class);
        }
    }

    @Test
    void wrongAddressesAndMessagesAreRefused() throws Exception {
        Channel channel = rig.client().register().sync().channel();
        assertThat(channel.connect(InetSocketAddress.createUnresolved("nowhere.invalid", 1))
                        .await()
                        .cause())
                .isInstanceOf(UnresolvedAddressException.class);
        assertThat(accept(true).writeAndFlush("text").await().cause()).hasMessageContaining("java.lang.String");
    }

    @Test
    void optionsWaitForTheSocketAndGoByName() throws Exception {
        var channel = new GyreSocketChannel();
        ChannelOption<Integer> asNative =
                ChannelOption.valueOf("io.netty.channel.epoll.EpollChannelOption#TCP_KEEPCNT");
        assertThat(channel.config().setKeepAlive(true).setOption(asNative, 7)).isTrue();
        assertThat(channel.config().setOption(ChannelOption.SO_BROADCAST, true)).isFalse();
        rig.group.register(channel).sync();

        assertThat(channel.config().getOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPCOUNT)))
                .isEqualTo(7);
        assertThat(channel.config().getOptions())
                .containsEntry(ChannelOption.SO_KEEPALIVE, true)
                .containsEntry(ChannelOption.TCP_NODELAY, true);
        assertThat(channel.config().getSendBufferSize()).isPositive();
        channel.close().sync();
        assertThat(channel.config().isKeepAlive()).isTrue();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aListenerTakesFastOpen() throws Exception {
        assumeTrue(List.of("epoll", "io_uring").contains(transport.name()), "needs epoll or io_uring");
        ChannelFuture bind =
                rig.server(recorder).option(ChannelOption.TCP_FASTOPEN, 5).bind(Rig.ANY_PORT);
        assertThat(bind.sync().channel().config().getOption(ChannelOption.TCP_FASTOPEN))
                .isEqualTo(5);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aBossOnAnotherNativeTransportHandsItsConnectionsOver() throws Exception {
        assumeFalse(transport.name().equals("nio"), "needs a native transport");
        try (Rig boss = new Rig(Transport.named("epoll"))) {
            peer = rig.connect(new ServerBootstrap()
                    .group(boss.group, rig.group)
                    .channel(GyreServerSocketChannel.class)
                    .childHandler(recorder));
            recorder.channel();
            peer.getOutputStream().write(7);
            assertThat(recorder.bytes(1)).containsExactly(7);
        }
    }

    @Test
    void theBossGroupServesWhenOnlyOneOfTheGroupsUsesNio() throws Exception {
        assumeFalse(transport.name().equals("nio"), "needs a native transport");
        try (Rig nio = new Rig(Transport.named("nio"))) {
            for (Rig boss : List.of(nio, rig)) {
                var child = new Recorder();
                peer = rig.connect(new ServerBootstrap()
                        .group(boss.group, (boss == nio ? rig : nio).group)
                        .channel(GyreServerSocketChannel.class)
                        .childHandler(child));
                assertThat((Object) child.channel().eventLoop().parent()).isSameAs(boss.group);
                peer.getOutputStream().write(7);
                assertThat(child.bytes(1)).containsExactly(7);
            }
        }
    }

    @Test
    @SuppressWarnings("deprecation") // Handle is deprecated, but is still what an allocator hands out.
    void anErrorOutsideTheHandlersClosesThatChannelAlone() throws Exception {
        Error injected = new OutOfMemoryError("injected");
        RecvByteBufAllocator broken = () -> {
            throw injected;
        };
        Socket victim = rig.connect(rig.server(recorder).childOption(ChannelOption.RECVBUF_ALLOCATOR, broken));
        recorder.channel();
        victim.getOutputStream().write(1);
        assertThat(recorder.next(Throwable.class)).isSameAs(injected);
        assertThat(recorder.next(String.class)).isEqualTo(Recorder.INACTIVE);

        accept(true);
        peer.getOutputStream().write(2);
        assertThat(recorder.bytes(1)).containsExactly(2);
    }

    @Test
    void aSocketCannotMoveToAnotherTransport() throws Exception {
        assumeFalse(transport.name().equals("nio"), "needs a native transport");
        Channel channel = accept(false);
        channel.deregister().sync();
        try (Rig nio = new Rig(Transport.named("nio"))) {
            assertThat(nio.group.register(channel).await().cause()).hasMessageContaining("one transport");
            assertThat(peer.getInputStream().read()).isEqualTo(-1);
        }
    }
}
