package io.gyre.http;

import static io.gyre.http.Served.get;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Encoder;
import io.gyre.sim.Harness;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the public codecs write, and how they behave in a pipeline. */
class CodecsTest {
    private static final Content ABC = new Content.Data(Bytes.of("abc"));
    private static final Request PUT = Request.of("PUT", "/").withHeader("Host", "h");
    private static final String OFFER = "GET / HTTP/1.1\r\nHost: h\r\nUpgrade: raw\r\n\r\n";

    private final List<Object> received = new ArrayList<>();

    private static String encode(RequestPart... parts) throws Exception {
        Encoder<RequestPart> encoder =
                HttpCodecs.newClientCodec(HttpLimits.DEFAULT).encoder();
        Buffer out = new Buffer();
        for (RequestPart part : parts) {
            encoder.encode(part, out);
        }
        return out.readBytes().toString(ISO_8859_1);
    }

    private Harness.OfBytes<ResponsePart> server(HttpLimits limits) {
        return Harness.ofBytes(
                pipeline -> pipeline.add(HttpCodecs.newServerCodec(limits)).handle((_, part) -> received.add(part)));
    }

    @Test
    void framesARequestByItsBody() throws Exception {
        assertEquals("GET http://h:1/p HTTP/1.1\r\nHost: h:1\r\n\r\n", encode(Request.get("http://h:1/p")));
        assertEquals("CONNECT h:1 HTTP/1.1\r\nHost: h:1\r\n\r\n", encode(Request.of("CONNECT", "h:1")));
        assertEquals("PUT / HTTP/1.1\r\nHost: h\r\nContent-Length: 0\r\n\r\n", encode(PUT));
        String known = "PUT / HTTP/1.1\r\nHost: h\r\nContent-Length: 3\r\n\r\nabc";
        assertEquals(
                known, encode(PUT.withHeader("Transfer-Encoding", "chunked").withBody(Body.of("abc"))));
        assertEquals(known, encode(PUT.withBody(Body.inParts(3)), ABC, Content.END));
        assertEquals(
                "PUT / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n0\r\nA: b\r\n\r\n",
                encode(
                        PUT.withHeader("Content-Length", "3").withBody(Body.inParts(Body.UNKNOWN_LENGTH)),
                        new Content.Data(Bytes.EMPTY),
                        ABC,
                        new Content.End(Headers.of("A", "b"))));
    }

    @Test
    void refusesPartsThatWouldBreakTheFraming() {
        assertThrows(IllegalStateException.class, () -> encode(ABC));
        assertThrows(IllegalStateException.class, () -> encode(PUT, Content.END));
        assertThrows(IllegalStateException.class, () -> encode(PUT.withBody(Body.inParts(2)), ABC));
        assertThrows(IllegalStateException.class, () -> encode(PUT.withBody(Body.inParts(4)), ABC, Content.END));
        assertThrows(IllegalStateException.class, () -> encode(PUT.withBody(Body.inParts(3)), ABC, PUT));
        assertThrows(IllegalArgumentException.class, () -> encode(Request.get("/")));
        assertThrows(IllegalArgumentException.class, () -> encode(PUT.withBody(Body.file(Path.of("f"), 0, 1))));
    }

    @Test
    void framesAResponseByItsRequest() {
        try (var harness = server(HttpLimits.DEFAULT)) {
            harness.feed(get("/").replace("GET", "HEAD") + get("/") + "GET / HTTP/1.0\r\n\r\n");
            Response streamed = Response.of(200).withBody(Body.inParts(Body.UNKNOWN_LENGTH));
            for (int i = 0; i < 3; i++) {
                List.of(Response.of(103), streamed, ABC, Content.END).forEach(harness.channel()::write);
            }
            String head = "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
            assertEquals(
                    head + head + "3\r\nabc\r\n0\r\n\r\n" + "HTTP/1.1 200 OK\r\n\r\nabc",
                    harness.output().toString(ISO_8859_1));
        }
    }

    @Test
    void leavesTheBytesBehindAnUpgradeUntilItIsDeclined() {
        try (var harness = server(HttpLimits.DEFAULT)) {
            harness.feed(OFFER + get("/next"));
            assertEquals(2, received.size());
            harness.channel().write(Response.of(200));
            harness.channel().retryInput();
            harness.output();
            assertEquals(
                    "/next", assertInstanceOf(Request.class, received.get(2)).target());
        }
    }

    @Test
    void aServerTunnelsTheBytesBehindAConnect() {
        try (var harness = Harness.ofBytes(pipeline -> pipeline.add(HttpCodecs.newServerCodec(HttpLimits.DEFAULT))
                .handle((channel, part) -> {
                    if (part instanceof Content.End) {
                        channel.write(Response.of(200));
                        channel.upgrade(next -> next.handle(Channel::write));
                    }
                }))) {
            harness.feed("CONNECT h:1 HTTP/1.1\r\nHost: h:1\r\n\r\nearly");
            assertEquals(Bytes.of("HTTP/1.1 200 OK\r\n\r\nearly"), harness.output());
        }
    }

    @Test
    void aClientUpgradesWithTheBytesBehindA101() {
        try (var harness = Harness.ofBytes(pipeline -> pipeline.add(HttpCodecs.newClientCodec(HttpLimits.DEFAULT))
                .handle((channel, _) -> channel.upgrade(next -> next.handle(Channel::write))))) {
            harness.channel().write(Request.get("/").withHeaders(Headers.of("Host", "h", "Upgrade", "raw")));
            assertEquals(Bytes.of(OFFER), harness.output());
            harness.feed("HTTP/1.1 101 Switching Protocols\r\nUpgrade: raw\r\n\r\nearly");
            assertEquals(Bytes.of("early"), harness.output());
        }
    }

    @Test
    void boundsTheRequestsThatWaitForAnAnswer() {
        try (var harness = server(HttpLimits.DEFAULT.withMaxPipelinedRequests(2))) {
            harness.feed(get("/").repeat(4));
            harness.endInput();
            assertEquals(6, received.size());
            assertTrue(String.valueOf(harness.closeCause()).contains("maxPipelinedRequests = 2"));
        }
    }

    @Test
    void servesOneConnection() {
        var codec = HttpCodecs.newServerCodec(HttpLimits.DEFAULT);
        codec.newDecoder();
        assertThrows(IllegalStateException.class, codec::newDecoder);
    }
}
