package io.gyre.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.loop.EventLoopGroup;
import io.gyre.netty.reactor.GyreLoopResources;
import io.gyre.transport.Transport;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.resolver.NoopAddressResolverGroup;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.resources.ConnectionProvider;

/** Reactor Netty's HTTP client and server, both on Gyre's loops. */
@ParameterizedClass
@MethodSource("io.gyre.transport.TestTransports#real")
final class ReactorNettyTest {
    private final GyreLoopResources loops;

    @AutoClose
    private final Rig rig;

    ReactorNettyTest(Transport transport) {
        loops = new GyreLoopResources(EventLoopGroup.builder().threads(2).transport(transport));
        rig = new Rig(loops.group());
    }

    @Test
    void theThreadsBehaveLikeReactorsOwn() throws Exception {
        GyreEventLoop loop = loops.group().next();
        assertThat(loop.submit(() -> Mono.never().block()).await().cause()).hasMessageContaining("block()");
        Thread thread = loop.submit(Thread::currentThread).get();
        assertThat(thread.getName()).isEqualTo(loop.gyre().name());
        assertThat(thread.isDaemon()).isTrue();

        var clients = loops.onClient(true);
        assertThat(loop.submit(() -> List.of(clients.next(), clients.next())).get())
                .containsOnly(loop);

        loops.disposeLater(Duration.ZERO, Duration.ofSeconds(Rig.PATIENCE_SECONDS))
                .block();
        assertThat(loops.isDisposed()).isTrue();
        assertThat(loops.group().isTerminated()).isTrue();
    }

    @Test
    void requestsCrossAUnixDomainSocket(@TempDir Path directory) {
        var path = new DomainSocketAddress(directory.resolve("http").toFile());
        DisposableServer server = HttpServer.create()
                .runOn(loops)
                .bindAddress(() -> path)
                .handle((_, response) -> response.sendString(Mono.just("hello")))
                .bindNow();
        assertThat(server.path()).isEqualTo(path.path());
        HttpClient client = HttpClient.newConnection()
                .runOn(loops)
                .resolver(NoopAddressResolverGroup.INSTANCE)
                .remoteAddress(() -> path);
        assertThat(client.get()
                        .uri("/")
                        .responseContent()
                        .aggregate()
                        .asString()
                        .block())
                .isEqualTo("hello");
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP11", "H2C"})
    void requestsAndStreamedBodiesGoBothWays(HttpProtocol protocol) throws Exception {
        DisposableServer server = HttpServer.create()
                .runOn(loops)
                .protocol(protocol)
                .bindAddress(() -> Rig.ANY_PORT)
                .route(routes -> routes.get("/", (request, response) -> response.sendString(Mono.just("hello")))
                        .post(
                                "/echo",
                                (request, response) ->
                                        response.send(request.receive().retain())))
                .bindNow();
        ConnectionProvider pool = ConnectionProvider.create("test", 4);
        // With a literal address and no resolver, nothing can ask a name server.
        HttpClient client = HttpClient.create(pool)
                .runOn(loops)
                .protocol(protocol)
                .resolver(NoopAddressResolverGroup.INSTANCE)
                .remoteAddress(server::address);
        try {
            Mono<String> greeting =
                    client.get().uri("/").responseContent().aggregate().asString();
            assertThat(Flux.range(0, 20).flatMap(_ -> greeting, 4).collectList().block())
                    .hasSize(20)
                    .containsOnly("hello");

            byte[] body = Rig.randomBytes(100 * 10_000);
            Flux<byte[]> parts = Flux.range(0, 100).map(i -> Arrays.copyOfRange(body, i * 10_000, (i + 1) * 10_000));
            assertThat(client.post()
                            .uri("/echo")
                            .send((request, out) -> out.sendByteArray(parts))
                            .responseContent()
                            .aggregate()
                            .asByteArray()
                            .block())
                    .isEqualTo(body);
            Rig.await(() -> rig.bytesReceived() > 2L * body.length);
        } finally {
            pool.disposeLater().block();
            server.disposeNow();
        }
    }
}
