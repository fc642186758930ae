package io.gyre.spring;

import static org.springframework.web.reactive.function.server.ServerResponse.ok;

import io.gyre.loop.EventLoop;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.http.MediaType;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.reactive.socket.WebSocketHandler;
import org.springframework.web.reactive.socket.WebSocketMessage;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** An ordinary WebFlux application. It names Gyre only to report where it runs. */
@Configuration(proxyBeanMethods = false)
@EnableAutoConfiguration
@EnableScheduling
class Shop {
    final CompletableFuture<String> jobRanOn = new CompletableFuture<>();
    final CompletableFuture<Void> lastEventMayGo = new CompletableFuture<>();
    final CompletableFuture<Void> slowRequestArrived = new CompletableFuture<>();
    final CompletableFuture<String> slowReply = new CompletableFuture<>();

    static String where() {
        EventLoop loop = EventLoop.current();
        return loop == null ? "no loop" : loop.parent().name();
    }

    @Scheduled(initialDelay = 0)
    void job() {
        jobRanOn.complete(where());
    }

    @Bean
    RouterFunction<ServerResponse> routes() {
        Flux<String> events =
                Flux.concat(Mono.just("first"), Mono.fromFuture(lastEventMayGo).thenReturn("last"));
        return RouterFunctions.route()
                .GET("/where", _ -> ok().bodyValue(where()))
                .GET(
                        "/block",
                        _ -> Mono.fromCallable(() -> Mono.<String>never().block())
                                .onErrorResume(refusal -> Mono.just(refusal.getMessage()))
                                .flatMap(ok()::bodyValue))
                .GET(
                        "/events",
                        _ -> ok().contentType(MediaType.TEXT_EVENT_STREAM).body(events, String.class))
                .POST("/echo", request -> ok().body(request.bodyToFlux(DataBuffer.class), DataBuffer.class))
                .GET("/slow", _ -> {
                    slowRequestArrived.complete(null);
                    return Mono.fromFuture(slowReply).flatMap(ok()::bodyValue);
                })
                .build();
    }

    @Bean
    HandlerMapping sockets() {
        WebSocketHandler echo = session -> session.send(session.receive().map(WebSocketMessage::retain));
        return new SimpleUrlHandlerMapping(Map.of("/socket", echo), -2);
    }
}
