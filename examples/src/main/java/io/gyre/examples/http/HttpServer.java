package io.gyre.examples.http;

import io.gyre.netty.GyreEventLoopGroup;
import io.gyre.netty.GyreServerSocketChannel;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerExpectContinueHandler;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpServerUpgradeHandler;
import io.netty.handler.codec.http2.CleartextHttp2ServerUpgradeHandler;
import io.netty.handler.codec.http2.Http2CodecUtil;
import io.netty.handler.codec.http2.Http2FrameCodec;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2ServerUpgradeCodec;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A Netty server for HTTP/1.1 and cleartext HTTP/2, by upgrade or by prior knowledge. Only the group and the channel
 * class are Gyre's.
 */
public final class HttpServer {
    private static final String HOST = "127.0.0.1";
    private static final int MAX_PORT = 65_535;
    private static final int MAX_UPGRADE_BODY_BYTES = 64 * 1024;

    private HttpServer() {}

    public static void main(String[] args) throws InterruptedException {
        int port = 8080;
        int seconds = 600;
        for (int i = 0; i < args.length; i += 2) {
            switch (args[i]) {
                case "--port" -> port = number(args, i, MAX_PORT);
                case "--seconds" -> seconds = number(args, i, Integer.MAX_VALUE);
                default -> throw new IllegalArgumentException("cannot use the argument " + args[i]);
            }
        }
        try (var group = new GyreEventLoopGroup()) {
            Channel server = bind(group, port);
            System.out.printf(
                    "http listening on %s:%d (%s), for %d s%n",
                    HOST,
                    ((InetSocketAddress) server.localAddress()).getPort(),
                    group.gyre().transport(),
                    seconds);
            server.closeFuture().await(seconds, TimeUnit.SECONDS);
        }
    }

    private static int number(String[] args, int option, int max) {
        String text = option + 1 < args.length ? args[option + 1] : "nothing";
        if (!text.matches("[0-9]{1,10}") || Long.parseLong(text) > max) {
            throw new IllegalArgumentException(args[option] + " takes a number from 0 to " + max + ", not " + text);
        }
        return Integer.parseInt(text);
    }

    static Channel bind(GyreEventLoopGroup group, int port) throws InterruptedException {
        return new ServerBootstrap()
                .group(group)
                .channel(GyreServerSocketChannel.class)
                .childHandler(initializer(HttpServer::serve))
                .bind(HOST, port)
                .sync()
                .channel();
    }

    private static void serve(Channel connection) {
        var http1 = new HttpServerCodec();
        var upgrade = new HttpServerUpgradeHandler(
                http1,
                protocol -> Http2CodecUtil.HTTP_UPGRADE_PROTOCOL_NAME.toString().contentEquals(protocol)
                        ? new Http2ServerUpgradeCodec(frames(), streams())
                        : null,
                MAX_UPGRADE_BODY_BYTES);
        var priorKnowledge = initializer(channel ->
                channel.pipeline().addBefore("keep-alive", null, frames()).addBefore("keep-alive", null, streams()));
        connection
                .pipeline()
                .addLast(new CleartextHttp2ServerUpgradeHandler(http1, upgrade, priorKnowledge))
                .addLast("keep-alive", new HttpServerKeepAliveHandler())
                .addLast(new HttpServerExpectContinueHandler(), new Hello());
    }

    private static Http2FrameCodec frames() {
        return Http2FrameCodecBuilder.forServer().build();
    }

    /** Gives each HTTP/2 stream the handler that HTTP/1.1 has. */
    private static ChannelHandler streams() {
        return new Http2MultiplexHandler(initializer(
                stream -> stream.pipeline().addLast(new Http2StreamFrameToHttpObjectCodec(true), new Hello())));
    }

    private static ChannelHandler initializer(Consumer<Channel> setUp) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                setUp.accept(channel);
            }
        };
    }
}
