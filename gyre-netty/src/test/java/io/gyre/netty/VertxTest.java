package io.gyre.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.loop.EventLoop;
import io.gyre.netty.vertx.GyreTransport;
import io.gyre.transport.Transport;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioChannelOption;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.datagram.DatagramSocket;
import io.vertx.core.datagram.DatagramSocketOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.SocketAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.util.List;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Vert.x on Gyre's loops. Every address is a literal, so nothing asks a name server. */
@ParameterizedClass
@MethodSource("io.gyre.transport.TestTransports#real")
final class VertxTest {
    private static final String HOST = "127.0.0.1";

    private final Transport transport;
    private final Vertx vertx;

    VertxTest(Transport transport) {
        this.transport = transport;
        vertx = Vertx.builder()
                .with(new VertxOptions().setEventLoopPoolSize(2))
                .withTransport(new GyreTransport(group -> group.transport(transport)))
                .build();
    }

    @AfterEach
    void close() {
        vertx.close().await();
    }

    @Test
    void httpRunsOnGyresLoopsOverTcpAndUnixDomainSockets(@TempDir Path directory) {
        Buffer body = Buffer.buffer(Rig.randomBytes(1_000_000));
        var client = vertx.createHttpClient();
        var path = SocketAddress.domainSocketAddress(directory.resolve("http").toString());
        for (SocketAddress address : List.of(SocketAddress.inetSocketAddress(0, HOST), path)) {
            HttpServer server = vertx.createHttpServer()
                    .requestHandler(request -> request.pipeTo(request.response()
                            .setChunked(true)
                            .putHeader(
                                    "on",
                                    EventLoop.current().parent().transport().name() + Context.isOnEventLoopThread())))
                    .listen(address)
                    .await();
            var options = new RequestOptions()
                    .setMethod(HttpMethod.POST)
                    .setHost(HOST)
                    .setServer(address == path ? path : SocketAddress.inetSocketAddress(server.actualPort(), HOST));
            Future<Buffer> echo = client.request(options)
                    .compose(request -> request.send(body)
                            .expecting(response -> response.getHeader("on").equals(transport.name() + true))
                            .compose(HttpClientResponse::body));
            assertThat(echo.await()).isEqualTo(body);
        }
    }

    @Test
    void tcpOptionsReachTheSockets() throws Exception {
        Promise<NetSocket> accepted = Promise.promise();
        var options = new NetServerOptions().setReusePort(true).setTcpKeepAlive(true);
        options.setTcpKeepAliveCount(7);
        var server = vertx.createNetServer(options)
                .connectHandler(accepted::complete)
                .listen(0, HOST)
                .await();
        var address = new InetSocketAddress(Rig.ANY_PORT.getAddress(), server.actualPort());
        try (var second = ServerSocketChannel.open()) {
            second.setOption(StandardSocketOptions.SO_REUSEPORT, true).bind(address);
        }
        try (var peer = new Socket()) {
            peer.connect(address);
            var config = ((NetSocketInternal) accepted.future().await())
                    .channelHandlerContext()
                    .channel()
                    .config();
            assertThat(config.getOption(ChannelOption.SO_KEEPALIVE)).isTrue();
            assertThat(config.getOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPCOUNT)))
                    .isEqualTo(7);
        }
    }

    @Test
    void datagramsArriveAndShareAPort() throws Exception {
        Promise<Buffer> received = Promise.promise();
        DatagramSocket socket = vertx.createDatagramSocket(new DatagramSocketOptions().setReusePort(true))
                .handler(packet -> received.complete(packet.data()))
                .listen(0, HOST)
                .await();
        int port = socket.localAddress().port();
        socket.send("ping", port, HOST).await();
        assertThat(received.future().await()).hasToString("ping");
        try (var second = DatagramChannel.open()) {
            second.setOption(StandardSocketOptions.SO_REUSEPORT, true)
                    .bind(new InetSocketAddress(Rig.ANY_PORT.getAddress(), port));
        }
    }
}
