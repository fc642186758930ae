package io.gyre.netty.vertx;

import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardProtocolFamily.INET6;

import io.gyre.loop.EventLoopGroup;
import io.gyre.netty.GyreDatagramChannel;
import io.gyre.netty.GyreDomainSocketChannel;
import io.gyre.netty.GyreEventLoopGroup;
import io.gyre.netty.GyreServerDomainSocketChannel;
import io.gyre.netty.GyreServerSocketChannel;
import io.gyre.netty.GyreSocketChannel;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelOption;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DatagramChannelConfig;
import io.netty.channel.unix.UnixChannelOption;
import io.vertx.core.datagram.DatagramSocketOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.TcpConfig;
import io.vertx.core.net.TcpOption;
import io.vertx.core.spi.transport.Transport;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * The side of {@link GyreTransport} that Vert.x calls. Its defaults leave out most socket options, so this sets them.
 */
final class VertxTransport implements Transport {
    /** Gyre's channels take options by name, and Netty warns of one that they lack. */
    private static final Map<TcpOption<?>, String> CONNECTION_OPTIONS = Map.of(
            TcpOption.KEEPIDLE, "TCP_KEEPIDLE",
            TcpOption.KEEPINTVL, "TCP_KEEPINTVL",
            TcpOption.KEEPCNT, "TCP_KEEPCNT",
            TcpOption.USER_TIMEOUT, "TCP_USER_TIMEOUT",
            TcpOption.QUICKACK, "TCP_QUICKACK",
            TcpOption.CORK, "TCP_CORK");

    private final Consumer<? super EventLoopGroup.Builder> settings;

    VertxTransport(Consumer<? super EventLoopGroup.Builder> settings) {
        this.settings = settings;
    }

    /** Vert.x finds its contexts, and blocked loops, through the threads of its own factory. */
    @Override
    public GyreEventLoopGroup eventLoopGroup(int type, int threads, ThreadFactory factory, int ioRatio) {
        EventLoopGroup.Builder builder = EventLoopGroup.builder();
        settings.accept(builder);
        return new GyreEventLoopGroup(builder.threads(threads), factory);
    }

    @Override
    public IoHandlerFactory ioHandlerFactory() {
        throw new UnsupportedOperationException("Gyre supplies whole event loops, and no IoHandler");
    }

    @Override
    public ChannelFactory<? extends Channel> channelFactory(boolean domainSocket) {
        return domainSocket ? GyreDomainSocketChannel::new : GyreSocketChannel::new;
    }

    @Override
    public ChannelFactory<? extends ServerChannel> serverChannelFactory(boolean domainSocket) {
        return domainSocket ? GyreServerDomainSocketChannel::new : GyreServerSocketChannel::new;
    }

    @Override
    public ChannelFactory<? extends DatagramChannel> datagramChannelFactory() {
        return GyreDatagramChannel::new;
    }

    @Override
    @SuppressWarnings("deprecation") // Vert.x still names the family this way.
    public DatagramChannel datagramChannel(io.netty.channel.socket.InternetProtocolFamily family) {
        return new GyreDatagramChannel(family == io.netty.channel.socket.InternetProtocolFamily.IPv4 ? INET : INET6);
    }

    @Override
    public boolean supportsDomainSockets() {
        return true;
    }

    @Override
    public java.net.SocketAddress convert(SocketAddress address) {
        return address.isDomainSocket() ? UnixDomainSocketAddress.of(address.path()) : Transport.super.convert(address);
    }

    @Override
    public SocketAddress convert(java.net.SocketAddress address) {
        return address instanceof UnixDomainSocketAddress unix
                ? SocketAddress.domainSocketAddress(unix.getPath().toString())
                : Transport.super.convert(address);
    }

    @Override
    public void configure(TcpConfig config, boolean domainSocket, ServerBootstrap bootstrap) {
        Transport.super.configure(config, domainSocket, bootstrap);
        if (!domainSocket) {
            if (config.isSoReusePort()) {
                bootstrap.option(UnixChannelOption.SO_REUSEPORT, true);
            }
            pass(config, TcpOption.FASTOPEN, "TCP_FASTOPEN", bootstrap::option);
            CONNECTION_OPTIONS.forEach((option, name) -> pass(config, option, name, bootstrap::childOption));
        }
    }

    @Override
    public void configure(TcpConfig config, boolean domainSocket, Bootstrap bootstrap) {
        Transport.super.configure(config, domainSocket, bootstrap);
        if (!domainSocket) {
            if (config.isSoReusePort()) {
                bootstrap.option(UnixChannelOption.SO_REUSEPORT, true);
            }
            pass(config, TcpOption.FASTOPEN_CONNECT, "TCP_FASTOPEN_CONNECT", bootstrap::option);
            CONNECTION_OPTIONS.forEach((option, name) -> pass(config, option, name, bootstrap::option));
        }
    }

    /** Passes on an option that is set. Vert.x has false, 0 or -1 for one that is left to the system. */
    private static void pass(
            TcpConfig config, TcpOption<?> option, String name, BiConsumer<ChannelOption<Object>, Object> setter) {
        Object value = config.getOption(option);
        if (Boolean.TRUE.equals(value) || (value instanceof Integer number && number > 0)) {
            setter.accept(ChannelOption.valueOf(VertxTransport.class, name), value);
        }
    }

    @Override
    public void configure(DatagramChannel channel, DatagramSocketOptions options) {
        Transport.super.configure(channel, options);
        DatagramChannelConfig config = channel.config();
        if (options.isReusePort()) {
            config.setOption(UnixChannelOption.SO_REUSEPORT, true);
        }
        config.setLoopbackModeDisabled(options.isLoopbackModeDisabled());
        if (options.getMulticastTimeToLive() >= 0) {
            config.setTimeToLive(options.getMulticastTimeToLive());
        }
        if (options.getMulticastNetworkInterface() != null) {
            config.setNetworkInterface(interfaceNamed(options.getMulticastNetworkInterface()));
        }
    }

    private static NetworkInterface interfaceNamed(String name) {
        try {
            NetworkInterface found = NetworkInterface.getByName(name);
            if (found == null) {
                throw new IllegalArgumentException("there is no network interface " + name);
            }
            return found;
        } catch (SocketException e) {
            throw new IllegalArgumentException("cannot look up the network interface " + name, e);
        }
    }
}
