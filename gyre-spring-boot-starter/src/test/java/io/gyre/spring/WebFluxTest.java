package io.gyre.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.gyre.netty.reactor.GyreLoopResources;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpClient.Version;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.reactor.netty.NettyReactiveWebServerFactory;
import org.springframework.boot.web.server.PortInUseException;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.http.client.ReactorResourceFactory;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.socket.WebSocketMessage;
import org.springframework.web.reactive.socket.client.ReactorNettyWebSocketClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One real application, which the last test shuts down. Addresses are literals, so nothing asks a name server. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class WebFluxTest {
    private static ConfigurableApplicationContext context;
    private static Shop shop;
    private static URI root;

    @BeforeAll
    static void start() {
        context = SpringApplication.run(
                Shop.class,
                "--server.address=127.0.0.1",
                "--server.port=0",
                "--server.http2.enabled=true",
                "--gyre.threads=3",
                "--management.endpoints.web.exposure.include=metrics",
                "--spring.main.banner-mode=off",
                "--logging.level.root=warn");
        shop = context.getBean(Shop.class);
        root = URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port"));
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    private static Mono<String> get(WebClient client, String path) {
        return client.get().uri(root.resolve(path)).retrieve().bodyToMono(String.class);
    }

    private static WebClient client() {
        return context.getBean(WebClient.Builder.class).build();
    }

    @ParameterizedTest
    @EnumSource(names = {"HTTP_1_1", "HTTP_2"})
    void theJdksClientIsServedOnGyre(Version version) throws Exception {
        try (var client = HttpClient.newBuilder().version(version).build()) {
            var reply =
                    client.send(HttpRequest.newBuilder(root.resolve("/where")).build(), BodyHandlers.ofString());
            assertThat(reply.version()).isEqualTo(version);
            assertThat(reply.body()).isEqualTo("gyre");
        }
    }

    @Test
    void bothKindsOfWebClientRunOnGyre() {
        for (WebClient client : List.of(client(), WebClient.create())) {
            assertThat(get(client, "/where").map(_ -> Shop.where()).block()).isEqualTo("gyre");
        }
    }

    @Test
    void twentyMegabytesGoThereAndBack() {
        byte[] body = new byte[20 << 20];
        new Random(1).nextBytes(body);
        byte[] echo = client().mutate()
                .codecs(codecs -> codecs.defaultCodecs().maxInMemorySize(body.length))
                .build()
                .post()
                .uri(root.resolve("/echo"))
                .bodyValue(body)
                .retrieve()
                .bodyToMono(byte[].class)
                .block();
        assertThat(Arrays.mismatch(echo, body)).isEqualTo(-1);
    }

    @Test
    void serverSentEventsArriveAsTheyHappen() {
        Flux<String> events =
                client().get().uri(root.resolve("/events")).retrieve().bodyToFlux(String.class);
        assertThat(events.doOnNext(_ -> shop.lastEventMayGo.complete(null))
                        .collectList()
                        .block())
                .containsExactly("first", "last");
    }

    @Test
    void aWebSocketEchoes() {
        List<String> echoes = new ArrayList<>();
        new ReactorNettyWebSocketClient()
                .execute(
                        URI.create("ws://" + root.getAuthority() + "/socket"),
                        session -> session.send(Flux.just("one", "two").map(session::textMessage))
                                .thenMany(session.receive().take(2))
                                .map(WebSocketMessage::getPayloadAsText)
                                .doOnNext(echoes::add)
                                .then())
                .block();
        assertThat(echoes).containsExactly("one", "two");
    }

    @Test
    void blockingOnALoopThrowsAndNamesTheThread() {
        assertThat(get(client(), "/block").block()).contains("block()").contains("thread gyre-");
    }

    @Test
    void theApplicationsJobsAndExecutorStayOffTheLoops() throws Exception {
        assertThat(shop.jobRanOn.get()).isEqualTo("no loop");
        assertThat(context.containsBean("applicationTaskExecutor")).isTrue();
    }

    @Test
    void actuatorHasAMeterForEachLoop() {
        assertThat(get(client(), "/actuator/metrics/gyre.loop.up").block()).contains("\"value\":3.0");
    }

    @Test
    void aPortInUseIsReportedAsSuch() {
        var second = new NettyReactiveWebServerFactory(root.getPort());
        second.setAddress(InetAddress.ofLiteral(root.getHost()));
        second.setResourceFactory(context.getBean(ReactorResourceFactory.class));
        assertThatExceptionOfType(PortInUseException.class)
                .isThrownBy(second.getWebServer((_, response) -> response.setComplete())::start);
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aShutdownLetsARequestFinishAndThenEndsTheLoops() throws Exception {
        GyreLoopResources loops = context.getBean(GyreLoopResources.class);
        var graceful = context.getBean("webServerGracefulShutdown", SmartLifecycle.class);
        CompletableFuture<String> reply = get(client(), "/slow").toFuture();
        shop.slowRequestArrived.get();

        Thread closing = Thread.ofPlatform().start(context::close);
        while (graceful.isRunning()) {
            LockSupport.parkNanos(100_000);
        }
        shop.slowReply.complete("finished");
        assertThat(reply.get()).isEqualTo("finished");
        closing.join();
        assertThat(loops.group().isTerminated()).isTrue();
    }
}
