package io.gyre.cli;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.UdpBootstrap;
import io.gyre.channel.UdpChannel;
import io.gyre.client.PoolSettings;
import io.gyre.http.Body;
import io.gyre.http.HttpClient;
import io.gyre.http.HttpLimits;
import io.gyre.http.HttpServer;
import io.gyre.http.Reply;
import io.gyre.http.Request;
import io.gyre.http.Response;
import io.gyre.loop.EventLoopGroup;
import io.gyre.tls.Identity;
import io.gyre.tls.TlsClient;
import io.gyre.tls.TlsEngine;
import io.gyre.tls.TlsServer;
import io.gyre.tls.Trust;
import io.gyre.transport.Transport;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * What {@code .ci/platforms} runs on each emulated machine. The arguments are transports. Transports and engines are
 * asked for by name, so one that is missing is a failure. Only {@code gyre.jar} is on the class path there.
 */
public final class PlatformSmoke {
    /** An emulator on a busy host can take minutes over one handshake. */
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private static final HttpLimits LIMITS = HttpLimits.DEFAULT
            .withHeadTimeout(PATIENCE)
            .withBodyTimeout(PATIENCE)
            .withWriteTimeout(PATIENCE)
            .withIdleTimeout(PATIENCE);
    private static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    private static final int CONTENT_BYTES = 200_000;

    private final Identity identity = Identity.selfSigned("localhost");
    private final Bytes content;
    private final Path directory;
    private final HttpServer http;

    private PlatformSmoke(Path directory) throws Exception {
        this.directory = directory;
        byte[] random = new byte[CONTENT_BYTES];
        new Random(1).nextBytes(random);
        content = Bytes.copyOf(random);
        Path file = Files.write(directory.resolve("file"), random);
        http = HttpServer.of((request, _) -> request.method().equals("GET")
                        ? Response.of(200).withBody(Body.file(file))
                        : Reply.later(request.body()
                                .readAll()
                                .map(bytes -> Response.of(200).withBody(Body.of(bytes)))))
                .withLimits(LIMITS);
    }

    public static void main(String[] transports) throws Exception {
        System.out.println(String.join(
                " ",
                System.getProperty("os.name"),
                System.getProperty("os.version"),
                System.getProperty("os.arch"),
                "Java",
                System.getProperty("java.version")));
        Path directory = Files.createTempDirectory("gyre");
        try {
            var smoke = new PlatformSmoke(directory);
            for (String transport : transports) {
                smoke.checkTransport(transport);
            }
        } finally {
            Files.deleteIfExists(directory.resolve("file"));
        }
        Files.delete(directory);
    }

    private void checkTransport(String name) throws Exception {
        var builder = EventLoopGroup.builder().transport(Transport.named(name));
        try (var group = builder.threads(2).watchdog(PATIENCE).build()) {
            checkHttp(group, ANY_PORT);
            System.out.println(name + ": HTTP over TCP passed");
            Path socket = directory.resolve(name);
            checkHttp(group, UnixDomainSocketAddress.of(socket));
            Files.deleteIfExists(socket);
            System.out.println(name + ": HTTP over a Unix socket passed");
            checkUdp(group);
            System.out.println(name + ": UDP passed");
            // Each engine is checked against the other, so that a fault cannot cancel itself out.
            checkHttps(group, "openssl", "jdk");
            checkHttps(group, "jdk", "openssl");
            System.out.println(name + ": HTTPS between OpenSSL and the JDK passed, in both directions");
        }
    }

    private void checkHttp(EventLoopGroup group, SocketAddress address) throws Exception {
        Server server = new ServerBootstrap()
                .group(group)
                .childPipeline(http::serve)
                .bind(address)
                .sync();
        exchange(server, HttpClient.builder(group), "http://localhost");
    }

    private void checkHttps(EventLoopGroup group, String serverEngine, String clientEngine) throws Exception {
        TlsServer serverTls = TlsServer.builder(identity)
                .engine(TlsEngine.named(serverEngine))
                .handshakeTimeout(PATIENCE)
                .build();
        TlsClient clientTls = TlsClient.builder(Trust.of(identity.chain()))
                .engine(TlsEngine.named(clientEngine))
                .handshakeTimeout(PATIENCE)
                .build();
        Server server = new ServerBootstrap()
                .group(group)
                .childPipeline(pipeline -> http.serve(pipeline.add(serverTls.newStage())))
                .bind(ANY_PORT)
                .sync();
        exchange(server, HttpClient.builder(group).tls(clientTls), "https://localhost");
    }

    /** Has the content echoed, fetches it from the file, and closes the server. */
    private void exchange(Server server, HttpClient.Builder builder, String origin) throws Exception {
        builder.connectTo(server.localAddress()).limits(LIMITS).timeout(PATIENCE);
        builder.pool(PoolSettings.of(1).withConnectTimeout(PATIENCE));
        try (HttpClient client = builder.build(origin)) {
            for (Request request : List.of(Request.post("/", Body.of(content)), Request.get("/"))) {
                Response response = client.fetch(request).sync();
                if (response.status() != 200
                        || !response.body().readAll().sync().equals(content)) {
                    throw new AssertionError("the answer to " + request + " is wrong: " + response);
                }
            }
        }
        server.close().sync();
    }

    private void checkUdp(EventLoopGroup group) throws Exception {
        UdpChannel echo = new UdpBootstrap()
                .group(group)
                .handler((channel, datagram) -> channel.reply(datagram, datagram.payload()))
                .bind(ANY_PORT)
                .sync();
        var reply = new CompletableFuture<Bytes>();
        UdpChannel client = new UdpBootstrap()
                .group(group)
                .handler((_, datagram) -> reply.complete(datagram.payload()))
                .connect(echo.localAddress())
                .sync();
        Bytes sent = content.slice(0, 1000);
        client.send(sent);
        if (!reply.get(PATIENCE.toSeconds(), TimeUnit.SECONDS).equals(sent)) {
            throw new AssertionError("the datagram came back changed");
        }
    }
}
