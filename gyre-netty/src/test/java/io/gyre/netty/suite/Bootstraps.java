package io.gyre.netty.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.netty.GyreDatagramChannel;
import io.gyre.netty.GyreDomainSocketChannel;
import io.gyre.netty.GyreEventLoop;
import io.gyre.netty.GyreEventLoopGroup;
import io.gyre.netty.GyreServerDomainSocketChannel;
import io.gyre.netty.GyreServerSocketChannel;
import io.gyre.netty.GyreSocketChannel;
import io.gyre.transport.Transport;
import io.netty.bootstrap.AbstractBootstrap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapFactory;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * What the suite runs on: Gyre at both ends, then at each end with Netty's NIO at the other. As an extension, it fails a
 * test that has used no channel of Gyre's on the chosen transport, since that would otherwise pass on Netty's own.
 */
final class Bootstraps implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback {
    private static final String TRANSPORT = System.getProperty("gyre.test.transport");
    private static final Queue<Channel> MADE = new ConcurrentLinkedQueue<>();

    /** The two ends have groups of their own, because some tests block one end's loop until the other has acted. */
    private static final class Groups {
        static final EventLoopGroup SERVERS = gyre();
        static final EventLoopGroup CLIENTS = gyre();
        static final EventLoopGroup NETTY =
                new MultiThreadIoEventLoopGroup(2, new DefaultThreadFactory("netty", true), NioIoHandler.newFactory());

        private static EventLoopGroup gyre() {
            return new GyreEventLoopGroup(
                    io.gyre.loop.EventLoopGroup.builder().threads(2).transport(Transport.named(TRANSPORT)),
                    new DefaultThreadFactory("gyre", true));
        }
    }

    @Override
    public void beforeAll(ExtensionContext context) throws InterruptedException {
        if (TRANSPORT.equals("io_uring") && !Boolean.getBoolean("gyre.test.requireUring")) {
            Transport.probeAll().stream()
                    .filter(status -> status.name().equals(TRANSPORT))
                    .forEach(status -> assumeTrue(status.available(), status.reason()));
        }
        warmUp();
    }

    /** Some tests allow themselves three seconds, which a busy machine can spend on loading classes. */
    private static void warmUp() throws InterruptedException {
        for (var pair : tcpPairs()) {
            Channel server = pair.newServerInstance()
                    .childHandler(new Greeter())
                    .bind(InetAddress.getLoopbackAddress(), 0)
                    .sync()
                    .channel();
            ChannelFuture connect = pair.newClientInstance()
                    .handler(new ChannelInboundHandlerAdapter())
                    .connect(server.localAddress());
            connect.sync().channel().closeFuture().sync();
            server.close().sync();
        }
    }

    private static final class Greeter extends ChannelInboundHandlerAdapter {
        @Override
        public void channelActive(ChannelHandlerContext context) {
            context.writeAndFlush(context.alloc().buffer().writeByte(1)).addListener(ChannelFutureListener.CLOSE);
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        MADE.clear();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (context.getExecutionException().isEmpty()) {
            assertThat(MADE)
                    .as("the channels of Gyre's that the test used")
                    .isNotEmpty()
                    .allSatisfy(channel -> assertThat(transportOf(channel)).isEqualTo(TRANSPORT));
        }
    }

    private static String transportOf(Channel channel) {
        return ((GyreEventLoop) channel.eventLoop()).gyre().parent().transport().name();
    }

    private static <C extends Channel> ChannelFactory<C> noting(Supplier<C> constructor) {
        return () -> {
            C channel = constructor.get();
            MADE.add(channel);
            return channel;
        };
    }

    private static ServerBootstrap server() {
        return new ServerBootstrap().group(Groups.SERVERS).channelFactory(noting(GyreServerSocketChannel::new));
    }

    private static Bootstrap client() {
        return new Bootstrap().group(Groups.CLIENTS).channelFactory(noting(GyreSocketChannel::new));
    }

    static List<BootstrapFactory<ServerBootstrap>> servers() {
        return List.of(Bootstraps::server);
    }

    static List<BootstrapFactory<Bootstrap>> clients() {
        return List.of(Bootstraps::client);
    }

    static List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> tcpPairs() {
        return pairs(
                Bootstraps::server,
                Bootstraps::client,
                () -> new ServerBootstrap().group(Groups.NETTY).channel(NioServerSocketChannel.class),
                () -> new Bootstrap().group(Groups.NETTY).channel(NioSocketChannel.class));
    }

    static List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> gyreAtBothEnds() {
        return List.of(new Pair<>(Bootstraps::server, Bootstraps::client));
    }

    static List<BootstrapFactory<ServerBootstrap>> domainServers() {
        return List.of(Bootstraps::domainServer);
    }

    private static ServerBootstrap domainServer() {
        return new ServerBootstrap().group(Groups.SERVERS).channelFactory(noting(GyreServerDomainSocketChannel::new));
    }

    private static Bootstrap domainClient() {
        return new Bootstrap().group(Groups.CLIENTS).channelFactory(noting(GyreDomainSocketChannel::new));
    }

    static List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> domainPairs() {
        return List.of(new Pair<>(Bootstraps::domainServer, Bootstraps::domainClient));
    }

    static List<BootstrapFactory<Bootstrap>> udpClients() {
        return List.of(() -> new Bootstrap().group(Groups.CLIENTS).channelFactory(noting(GyreDatagramChannel::new)));
    }

    static List<BootstrapComboFactory<Bootstrap, Bootstrap>> udpPairs(SocketProtocolFamily family) {
        ChannelFactory<Channel> ours = noting(() -> new GyreDatagramChannel(family));
        ChannelFactory<Channel> theirs = () -> new NioDatagramChannel(family);
        Supplier<Bootstrap> netty = () -> new Bootstrap().group(Groups.NETTY).channelFactory(theirs);
        return pairs(
                () -> new Bootstrap().group(Groups.SERVERS).channelFactory(ours),
                () -> new Bootstrap().group(Groups.CLIENTS).channelFactory(ours),
                netty,
                netty);
    }

    private static <S extends AbstractBootstrap<?, ?>> List<BootstrapComboFactory<S, Bootstrap>> pairs(
            Supplier<S> server, Supplier<Bootstrap> client, Supplier<S> nettyServer, Supplier<Bootstrap> nettyClient) {
        return List.of(new Pair<>(server, client), new Pair<>(server, nettyClient), new Pair<>(nettyServer, client));
    }

    private record Pair<S extends AbstractBootstrap<?, ?>>(Supplier<S> server, Supplier<Bootstrap> client)
            implements BootstrapComboFactory<S, Bootstrap> {
        @Override
        public S newServerInstance() {
            return server.get();
        }

        @Override
        public Bootstrap newClientInstance() {
            return client.get();
        }
    }
}
