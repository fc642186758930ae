package io.gyre.http;

import static io.gyre.http.Served.ECHO;
import static io.gyre.http.Served.get;
import static io.gyre.http.Served.ok;
import static io.gyre.http.Served.post;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.LimitExceededException;
import io.gyre.codec.Codecs;
import io.gyre.http.ResponseHead.Persistence;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a server puts on the wire for well-formed requests. */
class ServerTest {
    private static final String CHUNKED = "Transfer-Encoding: chunked";
    private static final String CHUNKED_OK = "HTTP/1.1 200 OK\r\n" + CHUNKED + "\r\n\r\n";
    private static final String CONTINUE = "HTTP/1.1 100 Continue\r\n\r\n";
    private static final String UPGRADE = "GET / HTTP/1.1\r\nHost: h\r\nConnection: upgrade\r\nUpgrade: lines\r\n\r\n";
    private static final String SWITCHED =
            "HTTP/1.1 101 Switching Protocols\r\nUpgrade: lines\r\nConnection: Upgrade\r\n\r\n";
    private static final Reply TO_LINES = Reply.upgrade(
            Response.of(101).withHeader("Upgrade", "lines"),
            pipeline -> pipeline.add(Codecs.lines()).handle((channel, line) -> channel.write("<" + line + ">")));

    private final CompletableFuture<Reply> later = new CompletableFuture<>();
    private final List<Exchange> exchanges = new ArrayList<>();
    private final List<BodyWriter> writers = new ArrayList<>();

    /** Answers "/later" with {@link #later}, "/stream" with a new writer, and anything else as an echo. */
    private Reply serve(Request request, Exchange exchange) throws Exception {
        exchanges.add(exchange);
        return switch (request.path()) {
            case "/later" -> Reply.later(later);
            case "/stream" -> {
                writers.add(Body.writer(exchange.loop()));
                yield Response.of(200).withBody(writers.getLast().body());
            }
            default -> ECHO.serve(request, exchange);
        };
    }

    private static Response plain(String body) {
        return Response.of(200).withBody(Body.of(body));
    }

    @Test
    void keepsAliveAndAnswersPipelinedRequestsInOrder() {
        try (var served = new Served(this::serve)) {
            assertEquals(ok("/a"), served.send(get("/a") + get("/later") + get("/c") + get("/d")));
            later.complete(plain("b"));
            assertEquals(ok("b") + ok("/c") + ok("/d"), served.output());
            assertEquals(ok("/e"), served.send(get("/e")));
            assertFalse(served.hasEnded());
        }
    }

    @Test
    void datesAResponseUnlessItHasADate() {
        try (var served = new Served((request, _) ->
                request.path().equals("/own") ? Response.of(200).withHeader("Date", "mine") : Response.of(200))) {
            served.harness.feed(get("/"));
            ZonedDateTime first = dateOf(served);
            served.harness.advance(Duration.ofSeconds(61));
            served.harness.feed(get("/"));
            assertEquals(first.plusSeconds(61), dateOf(served));
            served.harness.feed(get("/own"));
            assertEquals(
                    Bytes.of("HTTP/1.1 200 OK\r\nDate: mine\r\nContent-Length: 0\r\n\r\n"), served.harness.output());
        }
    }

    @Test
    void theLongestAddedFieldsFitAHead() {
        Buffer out = new Buffer();
        for (int status = 100; status < 1000; status++) {
            new ResponseHead(
                            Response.of(status),
                            "GET",
                            Long.MAX_VALUE,
                            Persistence.KEEP_ALIVE,
                            DateLine.at(784_111_777_999L))
                    .writeTo(out);
        }
        assertTrue(out.readBytes()
                .toString(ISO_8859_1)
                .contains("Content-Length: 9223372036854775807\r\nDate: Sun, 06 Nov 1994 08:49:37 GMT"));
    }

    private static ZonedDateTime dateOf(Served served) {
        String date = served.harness.output().toString(ISO_8859_1).replaceAll("(?s).*Date: (.* GMT).*", "$1");
        return ZonedDateTime.parse(date, DateTimeFormatter.RFC_1123_DATE_TIME);
    }

    @Test
    void closesWhenEitherSideAsks() {
        String closing = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
        try (var served = new Served((_, _) -> Response.of(200))) {
            assertEquals(closing, served.send("GET / HTTP/1.1\r\nHost: h\r\nConnection: x, Close\r\n\r\n" + get("/")));
            assertTrue(served.hasEnded());
        }
        try (var served = new Served((_, _) -> Response.of(200).withHeader("Connection", "close"))) {
            assertEquals(closing, served.send(get("/") + get("/")));
            assertTrue(served.hasEnded());
        }
    }

    @Test
    void keepsHttp10AliveOnlyIfAskedAndTheLengthIsKnown() {
        try (var served = new Served(this::serve)) {
            assertEquals(
                    "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nConnection: keep-alive\r\n\r\n/",
                    served.send("GET / HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n"));
            assertEquals(
                    "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n",
                    served.send("GET /stream HTTP/1.0\r\nConnection: keep-alive\r\n\r\n"));
            writers.getFirst().write("abc");
            writers.getFirst().end(Headers.of("Sum", "1"));
            assertEquals("abc", served.output());
            assertTrue(served.hasEnded());
        }
        try (var served = new Served(ECHO)) {
            assertEquals(
                    "HTTP/1.1 200 OK\r\nContent-Length: 1\r\nConnection: close\r\n\r\n/",
                    served.send("GET / HTTP/1.0\r\n\r\n"));
            assertTrue(served.hasEnded());
        }
    }

    @Test
    void sendsNoBodyWhereNoneMayBe() {
        HttpService service = (request, _) -> switch (request.path()) {
            case "/204" -> plain("x").withStatus(204).withHeader("Content-Length", "1");
            case "/304" -> Response.of(304).withHeader("Content-Length", "7");
            case "/told" -> Response.of(200).withHeader("Content-Length", "9");
            default -> plain("abc").withHeaders(Headers.of("Content-Length", "1", "Transfer-Encoding", "chunked"));
        };
        try (var served = new Served(service)) {
            assertEquals("HTTP/1.1 204 No Content\r\n\r\n", served.send(get("/204")));
            assertEquals("HTTP/1.1 304 Not Modified\r\nContent-Length: 7\r\n\r\n", served.send(get("/304")));
            assertEquals("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\n", served.send(get("/").replace("GET", "HEAD")));
            assertEquals(
                    "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n",
                    served.send(get("/told").replace("GET", "HEAD")));
            assertEquals(ok(""), served.send(get("/told")), "the framing is the body's own");
            assertEquals(ok("abc"), served.send(get("/")));
        }
    }

    @Test
    void tellsAProducerThatAHeadRequestWantsNoBody() {
        try (var served = new Served(this::serve)) {
            assertEquals(CHUNKED_OK + ok("/"), served.send(get("/stream").replace("GET", "HEAD") + get("/")));
            assertFalse(writers.getFirst().write("x"));
        }
    }

    @Test
    void echoesBodiesAsTheyArriveWithTheirTrailers() {
        try (var served = new Served(ECHO)) {
            assertEquals(
                    "HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nab", served.send(post("Content-Length: 4") + "ab"));
            assertEquals("cd" + CHUNKED_OK + "1\r\nx\r\n", served.send("cd" + post(CHUNKED) + "1;e=f\r\nx\r\n"));
            assertEquals(
                    "0\r\nSum: 1\r\n\r\n" + ok("/"),
                    served.send("0\r\nSum: 1\r\nContent-Length: 5\r\n\r\n" + get("/")));
        }
    }

    @Test
    void streamsAResponseWhoseHeadGoesAtOnce() {
        try (var served = new Served(this::serve)) {
            assertEquals(CHUNKED_OK, served.send(get("/stream") + get("/next")));
            BodyWriter writer = writers.getFirst();
            writer.write("");
            writer.write("0123456789abcdef");
            assertEquals("10\r\n0123456789abcdef\r\n", served.output());
            writer.end(Headers.of("Sum", "1"));
            assertEquals("0\r\nSum: 1\r\n\r\n" + ok("/next"), served.output());
            assertTrue(writer.whenConsumed().isSuccess());
        }
    }

    @Test
    void aResponseThatFailsIsSeenToBeCutShort() {
        try (var served = new Served(this::serve)) {
            served.send(get("/stream") + get("/next"));
            writers.getLast().write("a");
            writers.getLast().fail(new IOException("the disk broke"));
            assertEquals("1\r\na\r\n", served.output());
            assertTrue(served.hasEnded());
        }
        try (var served = new Served(this::serve)) {
            served.send("GET /stream HTTP/1.0\r\n\r\n");
            writers.getLast().fail(new IOException("the disk broke"));
            assertTrue(served.harness.isClosed());
            assertFalse(served.hasEnded(), "a clean end would pass for the end of the body");
        }
    }

    @Test
    void aFileThatIsTooShortAbortsTheConnection(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("short"), "abc");
        try (var served = new Served((_, _) -> Response.of(200).withBody(Body.file(file, 0, 4)))) {
            assertFalse(served.send(get("/") + get("/")).matches("(?s).*HTTP.*HTTP.*"));
            assertNotNull(served.harness.closeCause());
            assertFalse(served.hasEnded());
        }
    }

    @Test
    void aBadChunkIsRefusedUnlessTheResponseHasBegun() {
        try (var served = new Served(ECHO)) {
            assertEquals("", served.send(post(CHUNKED)));
            assertTrue(served.send("zz\r\n").startsWith("HTTP/1.1 400 "));
        }
        try (var served = new Served(ECHO)) {
            assertEquals(CHUNKED_OK + "1\r\na\r\n", served.send(post(CHUNKED) + "1\r\na\r\n"));
            assertEquals("", served.send("zz\r\n"));
            assertTrue(served.hasEnded());
        }
    }

    @Test
    void refusesARequestThatIsCutShortOrExpectsTheUnknown() {
        for (String request : List.of("GET / HT", post("Content-Length: 1"))) {
            try (var served = new Served(ServerTest::countBytes)) {
                served.send(request);
                served.harness.endInput();
                assertTrue(served.output().startsWith("HTTP/1.1 400 "));
            }
        }
        try (var served = new Served(ECHO)) {
            assertTrue(served.send(post("Expect: 100-continue, more")).startsWith("HTTP/1.1 417 "));
        }
    }

    @Test
    void answersTheSameHoweverTheInputIsSplit() {
        String wire = get("/a") + post("Content-Length: 2") + "bc\r\n" + post(CHUNKED) + "1;e\r\nd\r\n0\r\nT: 1\r\n\r\n"
                + UPGRADE + "one\n";
        HttpService service =
                (request, exchange) -> request.headers().contains("Upgrade") ? TO_LINES : countBytes(request, exchange);
        for (int cut = 0; cut < wire.length(); cut++) {
            try (var served = new Served(service)) {
                assertEquals(
                        ok("0") + ok("2") + ok("1") + SWITCHED + "<one>\n",
                        served.send(wire.substring(0, cut)) + served.send(wire.substring(cut)));
            }
        }
    }

    @Test
    void sendsAFileRegion(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("digits"), "0123456789");
        try (var served = new Served((request, _) ->
                Response.of(200).withBody(request.path().equals("/all") ? Body.file(file) : Body.file(file, 2, 3)))) {
            assertEquals(ok("0123456789") + ok("234") + ok("234"), served.send(get("/all") + get("/") + get("/")));
        }
    }

    @Test
    void invitesABodyOnlyWhenItIsWanted() {
        String head = post("Expect: 100-Continue\r\nContent-Length: 2");
        try (var served = new Served(ECHO)) {
            assertEquals(CONTINUE, served.send(head));
            assertEquals(ok("ab"), served.send("ab"));
            assertEquals(ok("cd"), served.send(head + "cd"), "a client need not wait");
        }
        try (var served = new Served(ServerTest::countBytes)) {
            assertEquals(CONTINUE, served.send(head));
            assertEquals(ok("2"), served.send("ab"));
        }
        try (var served = new Served((request, _) -> {
            var _ = request.body().readAll();
            return Response.of(204);
        })) {
            assertEquals(
                    CONTINUE + "HTTP/1.1 204 No Content\r\n\r\n", served.send(head), "a read that outlasts the reply");
        }
        try (var served = new Served((_, _) -> Response.of(403))) {
            assertEquals("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n", served.send(head));
            assertTrue(served.hasEnded());
        }
        try (var served = new Served(ECHO)) {
            assertEquals("", served.send(head.replace("1.1", "1.0")));
        }
    }

    private static Reply countBytes(Request request, Exchange unused) {
        return Reply.later(request.body().readAll().map(bytes -> plain("" + bytes.size())));
    }

    @Test
    void refusesAWholeBodyOverItsLimit() {
        HttpLimits limits = HttpLimits.DEFAULT.withMaxWholeBodyBytes(3);
        for (String request : List.of(
                post("Content-Length: 4\r\nExpect: 100-continue"),
                post("Content-Length: 4") + "abcd",
                post(CHUNKED) + "2\r\nab\r\n2\r\ncd\r\n",
                post(CHUNKED) + "2\r\nab\r\n2\r\ncd\r\n0\r\n\r\n")) {
            try (var served = new Served(ServerTest::countBytes, limits)) {
                assertEquals(ok("3"), served.send(post("Content-Length: 3") + "abc"));
                String refusal = served.send(request);
                assertTrue(refusal.startsWith("HTTP/1.1 413 ") && refusal.contains("maxWholeBodyBytes = 3"), refusal);
                assertTrue(served.hasEnded());
            }
        }
    }

    @Test
    void dropsAShortUnreadBodyAndClosesOnALongOne() {
        HttpLimits limits = HttpLimits.DEFAULT.withMaxDiscardedBytes(4);
        try (var served = new Served((_, _) -> plain("x"), limits)) {
            assertEquals(ok("x"), served.send(post("Content-Length: 4")));
            assertEquals(ok("x"), served.send("GET " + get("/")));
            assertEquals(ok("x"), served.send(post(CHUNKED)));
            assertEquals("", served.send("3\r\nabc\r\n"));
            assertFalse(served.hasEnded());
            assertEquals("", served.send("3\r\nabc\r\n"));
            assertTrue(served.hasEnded());
        }
        try (var served = new Served((_, _) -> plain("x"), limits)) {
            assertTrue(served.send(post("Content-Length: 5")).contains("Connection: close"));
            assertTrue(served.hasEnded());
        }
    }

    @Test
    void goesOnFeedingABodyThatIsReadAfterTheResponse() {
        CompletableFuture<Bytes> read = new CompletableFuture<>();
        try (var served = new Served((request, _) -> {
            if (request.method().equals("POST")) {
                request.body().readAll().addListener(whole -> read.complete(whole.resultNow()));
            }
            return plain("x");
        })) {
            assertEquals(ok("x"), served.send(post("Content-Length: 2") + "a"));
            assertEquals(ok("x"), served.send("b" + get("/")));
            assertEquals(Bytes.of("ab"), read.resultNow());
        }
    }

    @Test
    void runsBlockingCode() {
        try (var served = new Served((request, _) -> Reply.blocking(
                () -> plain(new String(request.body().asInputStream().readAllBytes(), UTF_8) + "!")))) {
            assertEquals(ok("ab!") + ok("!"), served.send(post("Content-Length: 2") + "ab" + get("/")));
        }
    }

    @Test
    void aServiceThatFailsGivesA500ThatRevealsNothing() {
        Body spent;
        try (var served = new Served(this::serve)) {
            served.send(get("/stream"));
            spent = writers.getFirst().body();
        }
        var secret = new LimitExceededException("the secret", 2, "secret", 1);
        List<HttpService> services = List.of(
                (_, _) -> {
                    throw secret;
                },
                (_, _) -> {
                    throw new StackOverflowError("the secret");
                },
                (_, _) -> null,
                (_, _) -> Response.of(100),
                (_, _) -> TO_LINES,
                (_, _) -> Response.of(200).withBody(spent),
                (_, _) -> Response.of(200).withBody(Body.inParts(1)),
                (_, _) -> Response.of(200).withHeader("Location", "/\r\nSet-Cookie: a=b"),
                (_, _) -> Reply.later(CompletableFuture.failedFuture(secret)),
                (_, _) -> Reply.blocking(() -> {
                    throw secret;
                }));
        String failed = """
                HTTP/1.1 500 Internal Server Error\r
                Content-Type: text/plain; charset=utf-8\r
                Content-Length: 22\r
                \r
                Internal Server Error
                """;
        for (HttpService service : services) {
            try (var served = new Served(service)) {
                assertEquals(failed + failed, served.send(get("/") + get("/")));
            }
        }
    }

    @Test
    void sendsInterimResponsesBeforeTheFinalOneOnly() {
        Response hints = Response.of(103).withHeader("Link", "</a>");
        try (var served = new Served(this::serve)) {
            served.send(get("/later"));
            Exchange exchange = exchanges.getFirst();
            exchange.sendInterim(hints);
            assertEquals("HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n", served.output());
            later.complete(plain(""));
            exchange.sendInterim(hints);
            assertEquals(ok(""), served.output());
            assertThrows(IllegalArgumentException.class, () -> exchange.sendInterim(Response.of(101)));
            assertNull(exchange.tlsSession());
        }
    }

    @Test
    void answersAllThatCameBeforeTheEndOfInput() {
        try (var served = new Served(this::serve)) {
            served.send(get("/later") + post("Content-Length: 1") + "b" + get("/c"));
            served.harness.endInput();
            assertTrue(exchanges.getFirst().whenGone().isDone());
            later.complete(plain("a"));
            assertEquals(ok("a") + ok("b") + ok("/c"), served.output());
            assertTrue(served.harness.isClosed());
            assertNull(served.harness.closeCause());
        }
    }

    @Test
    void tellsAServiceThatItsClientHasGone() {
        try (var served = new Served(this::serve)) {
            served.send(get("/done") + get("/later") + "GET /beh");
            Exchange waiting = exchanges.getLast();
            assertFalse(waiting.whenGone().isDone());
            served.harness.reset();
            assertTrue(waiting.whenGone().isSuccess());
            assertFalse(exchanges.getFirst().whenGone().isDone());

            BodyWriter tooLate = Body.writer(waiting.loop());
            later.complete(Response.of(200).withBody(tooLate.body()));
            served.output();
            assertFalse(tooLate.write("x"));
        }
        try (var served = new Served(this::serve)) {
            served.send(get("/stream"));
            served.harness.reset();
            assertNotNull(writers.getFirst().whenConsumed().cause());
        }
    }

    @Test
    void upgradesWithTheBytesBehindTheRequest() {
        try (var served = new Served((_, _) -> TO_LINES)) {
            assertEquals(SWITCHED + "<one>\n", served.send(UPGRADE + "one\ntw"));
            served.harness.advance(Duration.ofHours(1));
            assertEquals("<two>\n", served.send("o\n"), "the timeouts of HTTP are over");
        }
        try (var served = new Served((_, _) -> Reply.later(later))) {
            assertEquals("", served.send(UPGRADE + "one\n"));
            served.harness.endInput();
            later.complete(TO_LINES);
            assertEquals(SWITCHED + "<one>\n", served.output());
            assertTrue(served.harness.isClosed());
        }
        try (var served = new Served((_, _) -> TO_LINES)) {
            assertEquals("", served.send(UPGRADE.replace("Host", "Content-Length: 3\r\nHost") + "a"));
            assertEquals(SWITCHED + "<one>\n", served.send("bcone\n"));
        }
    }

    @Test
    void opensATunnelOrClosesBehindAConnect() {
        String connect = "CONNECT example.test:443 HTTP/1.1\r\nHost: example.test:443\r\n\r\n";
        try (var served =
                new Served((_, _) -> Reply.upgrade(Response.of(200), pipeline -> pipeline.handle(Channel::write)))) {
            assertEquals("HTTP/1.1 200 OK\r\n\r\n\0early", served.send(connect + "\0early"));
        }
        try (var served = new Served((_, _) -> Response.of(403))) {
            assertEquals(
                    "HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n",
                    served.send(connect + get("/meant-for-the-tunnel")));
            assertTrue(served.hasEnded());
        }
    }
}
