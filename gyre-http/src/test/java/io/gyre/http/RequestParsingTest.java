package io.gyre.http;

import static io.gyre.http.Served.get;
import static io.gyre.http.Served.ok;
import static io.gyre.http.Served.post;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every case runs split at every byte, with a good request before it. */
class RequestParsingTest {
    private static final String CHUNKED = post("Transfer-Encoding: chunked");
    private static final String CHUNKED_HEAD = "POST /|Host=h|Transfer-Encoding=chunked|";
    private static final String FIRST = "GET /first|Host=h|[]";
    private static final HttpLimits TIGHT =
            HttpLimits.DEFAULT.withMaxHeadBytes(100).withMaxHeaders(4).withMaxChunkExtensionBytes(20);

    private static String line(String requestLine) {
        return requestLine + "\r\nHost: h\r\n\r\n";
    }

    static Stream<Arguments> accepted() {
        return Stream.of(
                arguments("\r\n\r\n" + get("/a?b#c"), "GET /a?b#c|Host=h|[]"),
                arguments(get("/{|}\"<\u00c3\u00a9>%zz"), "GET /{|}\"<\u00c3\u00a9>%zz|Host=h|[]"),
                arguments(get("HTTP://[::1]:80?q"), "GET HTTP://[::1]:80?q|Host=h|[]"),
                arguments(get("/" + "a".repeat(72)), "GET /" + "a".repeat(72) + "|Host=h|[]"),
                arguments(line("OPTIONS * HTTP/1.1"), "OPTIONS *|Host=h|[]"),
                arguments(line("M-SEARCH / HTTP/1.9"), "M-SEARCH /|Host=h|[]"),
                arguments(line("GETS / HTTP/1.1"), "GETS /|Host=h|[]"),
                arguments("GET / HTTP/1.0\r\n\r\n", "GET / 1.0|[]"),
                arguments("GET / HTTP/1.1\r\na: b:\r\nhOST:\r\n\r\n", "GET /|a=b:|hOST=|[]"),
                arguments("GET / HTTP/1.1\r\nHost:\t a_b.c:80 \r\n\r\n", "GET /|Host=a_b.c:80|[]"),
                arguments(post("!#$%&'*+-.^_`|~:\t a\t\u00ff \t"), "POST /|Host=h|!#$%&'*+-.^_`|~=a\t\u00ff|[]"),
                arguments(post("A: 1\r\na: 2\r\nB:"), "POST /|Host=h|A=1|a=2|B=|[]"),
                arguments(post("content-LENGTH: 003 ") + "a\r\n", "POST /|Host=h|content-LENGTH=003|[a\r\n]"),
                arguments(post("Content-Length: 1") + "a\r\n", "POST /|Host=h|Content-Length=1|[a]"),
                arguments(post("Content_Length: 1"), "POST /|Host=h|Content_Length=1|[]"),
                arguments(
                        post("Transfer-Encoding:Chunked") + "0\r\n\r\n", "POST /|Host=h|Transfer-Encoding=Chunked|[]"),
                arguments(
                        CHUNKED + "00A\r\n0\r\n\r\n56789\r\n1\r\nx\r\n00\r\n\r\n", CHUNKED_HEAD + "[0\r\n\r\n56789x]"),
                arguments(CHUNKED + "1 ; a = \"\\\";\";b;c=d\r\nx\r\n0\r\n\r\n", CHUNKED_HEAD + "[x]"),
                arguments(
                        CHUNKED + "10;signature=12345\r\n0123456789abcdef\r\n".repeat(3) + "0\r\n\r\n",
                        CHUNKED_HEAD + "[" + "0123456789abcdef".repeat(3) + "]"),
                arguments(
                        CHUNKED + "0;last\r\nA: 1\r\nContent-Length: 1\r\nB: 2\r\n\r\n", CHUNKED_HEAD + "[]|A=1|B=2"));
    }

    @ParameterizedTest
    @MethodSource("accepted")
    void accepts(String wire, String message) {
        Parsed parsed = Parsed.anySplit(Parsed.requests(TIGHT), get("/first") + wire + get("/first"));
        assertThat(parsed.error()).isEmpty();
        assertThat(parsed.messages()).containsExactly(FIRST, message, FIRST);
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments("\u0016\u0003\u0001", 400, "start with a method"),
                arguments("\n" + get("/"), 400, "start with a method"),
                arguments(" " + get("/"), 400, "start with a method"),
                arguments("\r" + get("/"), 400, "start with a method"),
                arguments("GET /\r\n", 400, "request line"),
                arguments("SSH-2.0-OpenSSH\r\n", 400, "request line"),
                arguments(line("GET  / HTTP/1.1"), 400, "request line"),
                arguments(line("GET\t/ HTTP/1.1"), 400, "request line"),
                arguments(line("GET / HTTP/1.1 "), 400, "request line"),
                arguments(line("GET / HTTP/1.10"), 400, "request line"),
                arguments(line("G(T / HTTP/1.1"), 400, "request line"),
                arguments(get("/a b"), 400, "request line"),
                arguments(get("/a\0"), 400, "request line"),
                arguments(get("/a\rb"), 400, "request line"),
                arguments(get("/a\u007f"), 400, "request line"),
                arguments(line("GET / http/1.1"), 400, "version"),
                arguments(line("GET / HTTP/1.x"), 400, "version"),
                arguments(line("GET / HTTP/0.9"), 505, "only HTTP/1"),
                arguments("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", 505, "only HTTP/1"),
                arguments("GET / HTTP/2.0\r\nbare\n", 505, "only HTTP/1"),
                arguments(get(""), 400, "target"),
                arguments(get("*"), 400, "target"),
                arguments(get("a"), 400, "target"),
                arguments(get("h:80"), 400, "target"),
                arguments(get("http:///"), 400, "target"),
                arguments(get("http://user@h/"), 400, "target"),
                arguments(line("CONNECT / HTTP/1.1"), 400, "target"),
                arguments(line("CONNECT h HTTP/1.1"), 400, "target"),
                arguments(line("CONNECT h:1 HTTP/1.1\r\nContent-Length: 1"), 400, "has a body"),
                arguments("GET / HTTP/1.1\nHost: h\n\n", 400, "no CR"),
                arguments("GET / HTTP/1.1\r\nHost: h\r\n\n", 400, "no CR"),
                arguments(post("A: b\nContent-Length: 1"), 400, "no CR"),
                arguments(post("A: b\rContent-Length: 1"), 400, "control character"),
                arguments(post("A: b\0"), 400, "control character"),
                arguments(post("A: b\r"), 400, "control character"),
                arguments(post("Transfer-Encoding: \u000bchunked"), 400, "control character"),
                arguments(post("A: b\r\n c"), 400, "folding"),
                arguments(line("GET / HTTP/1.1\r\n\tA: b"), 400, "folding"),
                arguments(post("Content-Length : 1"), 400, "name"),
                arguments(post(": b"), 400, "name"),
                arguments(post("A"), 400, "name"),
                arguments(post("\u00c1: b"), 400, "name"),
                arguments(post("\rA: b"), 400, "name"),
                arguments("GET / HTTP/1.1\r\n\r\n", 400, "no Host"),
                arguments(post("host: h"), 400, "more than one Host"),
                arguments("GET / HTTP/1.1\r\nHost: a b\r\n\r\n", 400, "Host is not"),
                arguments("GET / HTTP/1.0\r\nHost: a/b\r\n\r\n", 400, "Host is not"),
                arguments(post("Content-Length: 1\r\nContent-Length: 1"), 400, "more than one"),
                arguments(post("Content-Length: 1, 1"), 400, "decimal"),
                arguments(post("Content-Length: +1"), 400, "decimal"),
                arguments(post("Content-Length: -0"), 400, "decimal"),
                arguments(post("Content-Length: 0x1"), 400, "decimal"),
                arguments(post("Content-Length: 1\u00a0"), 400, "decimal"),
                arguments(post("Content-Length:"), 400, "decimal"),
                arguments(post("Content-Length: 9223372036854775808"), 400, "decimal"),
                arguments(post("Content-Length: 0\r\nTransfer-Encoding: chunked"), 400, "both"),
                arguments(CHUNKED.replace("1.1", "1.0"), 400, "HTTP/1.0"),
                arguments(post("Transfer-Encoding:"), 400, "not exactly"),
                arguments(post("Transfer-Encoding: identity"), 400, "not exactly"),
                arguments(post("Transfer-Encoding: ,chunked"), 400, "not exactly"),
                arguments(post("Transfer-Encoding: chunked;a=b"), 400, "not exactly"),
                arguments(post("Transfer-Encoding: chunked, gzip"), 400, "not exactly"),
                arguments(post("Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked"), 400, "not exactly"),
                arguments(post("Transfer-Encoding: gzip, chunked"), 501, "coding"),
                arguments(CHUNKED + "\r\n", 400, "size"),
                arguments(CHUNKED + " 1\r\n", 400, "size"),
                arguments(CHUNKED + "-1\r\n", 400, "size"),
                arguments(CHUNKED + "8000000000000000\r\n", 400, "digits"),
                arguments(CHUNKED + "10000000000000001\r\n", 400, "digits"),
                arguments(CHUNKED + "0".repeat(33), 400, "digits"),
                arguments(CHUNKED + "0x1\r\n", 400, "extensions"),
                arguments(CHUNKED + "1 \r\n", 400, "extensions"),
                arguments(CHUNKED + "1\n", 400, "extensions"),
                arguments(CHUNKED + "1;\r\n", 400, "extensions"),
                arguments(CHUNKED + "1;a\nx\r\n", 400, "extensions"),
                arguments(CHUNKED + "1;a\rx\r\n", 400, "extensions"),
                arguments(CHUNKED + "1;a=\"\r\n\"\r\n", 400, "extensions"),
                arguments(CHUNKED + "1\r\nxy\r\n", 400, "not followed by CRLF"),
                arguments(CHUNKED + "1\r\nx\n", 400, "not followed by CRLF"),
                arguments(CHUNKED + "0\r\n\n", 400, "no CR"),
                arguments(CHUNKED + "0\r\n" + get("/"), 400, "name"),
                arguments(get("/" + "a".repeat(100)), 414, "maxHeadBytes = 100"),
                arguments(get("/" + "a".repeat(74)), 431, "maxHeadBytes = 100"),
                arguments(post("A: 1\r\nA: 2\r\nA: 3\r\nA: 4"), 431, "maxHeaders = 4"),
                arguments(CHUNKED + "0\r\nA: " + "a".repeat(100), 431, "maxHeadBytes = 100"),
                arguments(CHUNKED + "0\r\n" + "A: 1\r\n".repeat(5), 431, "maxHeaders = 4"),
                arguments(CHUNKED + "1;" + "a".repeat(20) + "\r\n", 413, "maxChunkExtensionBytes = 20"),
                arguments(CHUNKED + "1;padding\r\nx\r\n".repeat(3), 413, "maxChunkExtensionBytes = 20"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void refuses(String wire, int status, String words) {
        Parsed parsed = Parsed.anySplit(Parsed.requests(TIGHT), get("/first") + wire);
        assertThat(parsed.messages()).containsExactly(FIRST);
        assertThat(parsed.status()).as(parsed.error()).isEqualTo(status);
        assertThat(parsed.error()).contains(words);
    }

    @ParameterizedTest
    @MethodSource("refused")
    void aServerRefusesAtOnceBehindItsEarlierAnswers(String wire, int status, String words) {
        try (var served = new Served(Served.ECHO, TIGHT)) {
            assertThat(served.send(get("/first") + wire))
                    .startsWith(ok("/first") + "HTTP/1.1 " + status)
                    .contains("Connection: close", words);
            assertThat(served.hasEnded()).isTrue();
        }
    }

    @Test
    void inputThatEndsInsideARequestIsAnError() {
        for (String wire :
                new String[] {post("Content-Length: 2") + "ab", CHUNKED + "2;e\r\nab\r\n0\r\nA: 1\r\n\r\n"}) {
            for (int end = 1; end < wire.length(); end++) {
                Parsed parsed = Parsed.anySplit(Parsed.requests(TIGHT), wire.substring(0, end));
                assertThat(parsed.messages()).isEmpty();
                assertThat(parsed.error()).contains("the input ended");
            }
        }
    }

    @Test
    void aHeadOf64KibPassesByDefaultEvenAByteAtATime() {
        String wire = post("Cookie: " + "c".repeat(32 * 1024) + ("\r\nX: " + "x".repeat(59)).repeat(512));
        Parsed whole = Parsed.of(Parsed.requests(HttpLimits.DEFAULT), wire);
        assertThat(whole.messages()).hasSize(1);
        assertThat(Parsed.of(
                        Parsed.requests(HttpLimits.DEFAULT),
                        wire,
                        IntStream.range(1, wire.length()).toArray()))
                .isEqualTo(whole);
    }

    /** The parser copies 8 KiB at a time, so this moves the end of that copy over every byte of a head. */
    @Test
    void aLongPipelineIsCutAtTheRightPlaces() {
        String unit = "\r\n" + get("/a") + get("/b");
        for (int shift = 0; shift <= unit.length(); shift++) {
            String wire = get("/" + "x".repeat(8000 + shift)) + get("/a").repeat(10) + unit.repeat(2);
            Parsed parsed = Parsed.of(Parsed.requests(HttpLimits.DEFAULT), wire);
            assertThat(parsed.error()).isEmpty();
            assertThat(parsed.messages()).hasSize(15).last().isEqualTo("GET /b|Host=h|[]");
        }
    }
}
