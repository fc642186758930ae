package io.gyre.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.resolver.NoopAddressResolverGroup;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.resources.LoopResources;

/** Reactor Netty's HTTP client and server, both on Gyre's loops. */
class ReactorNettyTest extends OnEachTransport {
    private record GyreLoops(GyreEventLoopGroup group) implements LoopResources {
        private static final Map<Class<?>, Supplier<Channel>> CHANNELS = Map.of(
                ServerSocketChannel.class, GyreServerSocketChannel::new,
                SocketChannel.class, GyreSocketChannel::new,
                DatagramChannel.class, GyreDatagramChannel::new);

        @Override
        public EventLoopGroup onServer(boolean useNative) {
            return group;
        }

        @Override
        public <C extends Channel> C onChannel(Class<C> type, EventLoopGroup ignored) {
            return type.cast(CHANNELS.get(type).get());
        }

        @Override
        public <C extends Channel> Class<? extends C> onChannelClass(Class<C> type, EventLoopGroup ignored) {
            return onChannel(type, group).getClass().asSubclass(type);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP11", "H2C"})
    void requestsAndStreamedBodiesGoBothWays(HttpProtocol protocol) throws Exception {
        LoopResources loops = new GyreLoops(rig.group);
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
