package io.gyre.http;

import static io.gyre.http.Served.ECHO;
import static io.gyre.http.Served.get;
import static io.gyre.http.Served.ok;
import static io.gyre.http.Served.post;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import java.net.SocketTimeoutException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a slow or silent client costs, under the default limits. */
class ServerTimeoutsTest {
    private static final HttpService READS_ALL =
            (request, _) -> Reply.later(request.body().readAll().map(_ -> Response.of(200)));

    private final CompletableFuture<Reply> later = new CompletableFuture<>();

    @Test
    void anIdleConnectionClosesQuietly() {
        try (var served = new Served(ECHO)) {
            for (int i = 0; i < 3; i++) {
                served.harness.advance(ofSeconds(74));
                assertThat(served.send(get("/"))).isEqualTo(ok("/"));
            }
            served.harness.advance(ofSeconds(74));
            served.send("\r\n");
            assertThat(served.hasEnded()).isFalse();
            served.harness.advance(ofSeconds(2));
            assertThat(served.output()).isEmpty();
            assertThat(served.hasEnded()).isTrue();
            assertThat(served.harness.closeCause()).isNull();
        }
    }

    @Test
    void aHeadThatTricklesIsRefusedFromItsFirstByte() {
        try (var served = new Served(ECHO)) {
            served.harness.advance(ofSeconds(10));
            served.send("GET /");
            for (int second = 1; second < 30; second++) {
                served.harness.advance(ofSeconds(1));
                assertThat(served.send("a")).isEmpty();
            }
            served.harness.advance(ofSeconds(2));
            assertThat(served.output()).startsWith("HTTP/1.1 408 ").contains("headTimeout = PT30S");
            assertThat(served.harness.closeCause()).isInstanceOf(SocketTimeoutException.class);
        }
    }

    @Test
    void eachPipelinedHeadHasItsOwnTime() {
        try (var served = new Served(ECHO)) {
            served.send("GET");
            for (int i = 0; i < 4; i++) {
                served.harness.advance(ofSeconds(29));
                assertThat(served.send(get("/").substring(3) + "GET")).isEqualTo(ok("/"));
            }
        }
    }

    @Test
    void withNoMinimumRateABodyMayBeSlowButNotStandStill() {
        var whole = new AtomicReference<Throwable>();
        try (var served = new Served(
                (request, _) -> Reply.later(request.body()
                        .readAll()
                        .addListener(read -> whole.set(read.cause()))
                        .map(_ -> Response.of(200))),
                HttpLimits.DEFAULT.withMinBodyRate(0))) {
            served.send(post("Content-Length: 9"));
            for (int i = 0; i < 5; i++) {
                served.harness.advance(ofSeconds(29));
                assertThat(served.send("a")).isEmpty();
            }
            served.harness.advance(ofSeconds(31));
            assertThat(served.output()).startsWith("HTTP/1.1 408 ").contains("bodyTimeout = PT30S");
            assertThat(whole.get()).isInstanceOf(BadMessageException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"Content-Length: 999999\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n0\r\nTrailer: "})
    void aBodyThatTricklesIsRefusedHoweverFastItBegan(String start) {
        try (var served = new Served(READS_ALL)) {
            served.send("POST / HTTP/1.1\r\nHost: h\r\n" + start + "a".repeat(100_000));
            // At half the minimum rate it falls 30 s behind in a minute.
            for (int second = 1; second < 58; second++) {
                served.harness.advance(ofSeconds(1));
                assertThat(served.send("a".repeat(128))).isEmpty();
            }
            for (int second = 58; second < 63 && !served.hasEnded(); second++) {
                served.harness.feed("a".repeat(128));
                served.harness.advance(ofSeconds(1));
            }
            assertThat(served.output()).startsWith("HTTP/1.1 408 ").contains("minBodyRate = 256");
        }
    }

    @Test
    void aBodyThatIsBeingDroppedMayNotTrickleEither() {
        try (var served = new Served((_, _) -> Response.of(200))) {
            assertThat(served.send(post("Content-Length: 9"))).isEqualTo(ok(""));
            served.harness.advance(ofSeconds(20));
            served.send("a");
            served.harness.advance(ofSeconds(11));
            assertThat(served.harness.closeCause()).hasMessageContaining("minBodyRate");
        }
    }

    @Test
    void aBodyMayComeInBurstsThatKeepTheRate() {
        try (var served = new Served(READS_ALL)) {
            served.send(post("Content-Length: " + 100 * 29 * 256));
            for (int burst = 0; burst < 100; burst++) {
                served.harness.advance(ofSeconds(29));
                served.harness.feed("a".repeat(29 * 256));
            }
            assertThat(served.output()).isEqualTo(ok(""));
        }
    }

    @Test
    void eachBodyOfAConnectionHasItsOwnTime() {
        try (var served = new Served(READS_ALL)) {
            for (int i = 0; i < 3; i++) {
                served.send(post("Content-Length: 1"));
                served.harness.advance(ofSeconds(29));
                assertThat(served.send("a")).isEqualTo(ok(""));
            }
        }
    }

    @Test
    void theClientIsNotBlamedForTheServicesTime() {
        String body = "b".repeat(200_000);
        for (String request : new String[] {
            get("/") + "GET /beh",
            post("Content-Length: 1\r\nExpect: 100-continue"),
            post("Content-Length: 300000") + body
        }) {
            try (var served = new Served((_, _) -> Reply.later(later))) {
                served.send(request);
                served.harness.advance(ofHours(1));
                assertThat(served.output()).isEmpty();
                assertThat(served.hasEnded()).isFalse();
            }
        }
    }

    @Test
    void aReaderThatStopsAfterTheResponseDoesNotKeepTheConnection() {
        try (var served = new Served((request, _) -> {
            request.body().reader();
            return Response.of(202);
        })) {
            assertThat(served.send(post("Content-Length: 200000") + "b".repeat(200_000)))
                    .startsWith("HTTP/1.1 202");
            served.harness.advance(ofSeconds(31));
            assertThat(served.harness.closeCause()).hasMessageContaining("bodyTimeout");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1000, 2_000_000})
    void aClientThatTakesNothingStopsTheServiceAndIsAborted(int size) {
        Response response = Response.of(200).withBody(Body.of(Bytes.copyOf(new byte[size])));
        var count = new AtomicInteger();
        try (var served = new Served((_, _) -> {
            count.incrementAndGet();
            return response;
        })) {
            served.harness.setStalled(true);
            served.harness.feed(get("/").repeat(5000));
            served.harness.advance(ofSeconds(59));
            assertThat((long) (count.get() - 1) * size).isLessThan(1_200_000);
            assertThat(served.harness.isClosed()).isFalse();
            served.harness.advance(ofSeconds(size > 1000 ? 20 : 90));
            assertThat(served.harness.closeCause()).hasMessageContaining("writeTimeout = PT1M");
        }
    }

    @Test
    void aClientThatPausesGetsEveryAnswerAfterwards() {
        String body = "b".repeat(1000);
        try (var served = new Served((_, _) -> Response.of(200).withBody(Body.of(body)))) {
            served.harness.setStalled(true);
            served.harness.feed(get("/").repeat(2000));
            served.harness.endInput();
            served.harness.advance(ofSeconds(50));
            served.harness.setStalled(false);
            assertThat(served.output().equals(ok(body).repeat(2000))).isTrue();
            assertThat(served.hasEnded()).isTrue();
        }
    }

    @Test
    void requestsBehindASlowOneWaitInTheKernel() {
        try (var served = new Served((request, exchange) ->
                request.path().equals("/slow") ? Reply.later(later) : ECHO.serve(request, exchange))) {
            // That is more than a channel may leave unread.
            String padded = get("/").replace("Host", "Pad: " + "p".repeat(5000) + "\r\nHost");
            assertThat(served.send(get("/slow") + padded.repeat(1000))).isEmpty();
            later.complete(Response.of(200));
            assertThat(served.output()).isEqualTo(ok("") + ok("/").repeat(1000));
        }
    }
}
