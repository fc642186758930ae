package io.gyre.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every case runs split at every byte. */
class ResponseParsingTest {
    private static final HttpLimits TIGHT = HttpLimits.DEFAULT.withMaxHeadBytes(100);
    private static final String NEXT = "HTTP/1.1 204 No Content\r\n\r\n";

    private static String head(String status, String... fields) {
        return "HTTP/1.1 " + status + "\r\n"
                + Stream.of(fields).map(field -> field + "\r\n").reduce("", String::concat) + "\r\n";
    }

    static Stream<Arguments> accepted() {
        return Stream.of(
                arguments(
                        "GET",
                        head("200 OK", "Content-Length: 2") + "ab" + NEXT,
                        List.of("200|Content-Length=2|[ab]", "204|[]")),
                arguments("GET", head("200") + NEXT, List.of("200|[" + NEXT + "]")),
                arguments("GET", "HTTP/1.0 999 \u00e9\tx\r\n\r\n", List.of("999 1.0|[]")),
                arguments(
                        "GET",
                        head("200 ", "Transfer-Encoding: chunked") + "1;e\r\na\r\n0\r\nT: 1\r\n\r\n" + NEXT,
                        List.of("200|Transfer-Encoding=chunked|[a]|T=1", "204|[]")),
                arguments(
                        "HEAD",
                        head("200 OK", "Content-Length: 2") + NEXT,
                        List.of("200|Content-Length=2|[]", "204|[]")),
                arguments(
                        "GET",
                        head("304 No", "Transfer-Encoding: chunked") + NEXT,
                        List.of("304|Transfer-Encoding=chunked|[]", "204|[]")),
                arguments(
                        "HEAD",
                        head("100 Go") + head("103 Hint", "Link: a") + head("200 OK") + NEXT,
                        List.of("100|[]", "103|Link=a|[]", "200|[]", "204|[]")),
                arguments("GET", head("204 No", "A: b", "\tc", " d", "E: f"), List.of("204|A=b  \tc   d|E=f|[]")),
                arguments(
                        "CONNECT", head("200 OK", "Content-Length: 2") + "\0\1\2", List.of("200|Content-Length=2|[]")),
                arguments(
                        "CONNECT",
                        head("407 Who", "Content-Length: 1") + "a" + NEXT,
                        List.of("407|Content-Length=1|[a]", "204|[]")));
    }

    @ParameterizedTest
    @MethodSource("accepted")
    void accepts(String method, String wire, List<String> messages) {
        assertThat(Parsed.anySplit(Parsed.responses(TIGHT, method, "GET"), wire))
                .isEqualTo(new Parsed(messages, 0, ""));
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments("220 mail", "start with HTTP/"),
                arguments("\r\n" + NEXT, "start with HTTP/"),
                arguments("HTTP/\r\n\r\n", "version"),
                arguments("HTTP/2.0 200 OK\r\n\r\n", "only HTTP/1"),
                arguments("HTTP/1.1\r\n\r\n", "status line"),
                arguments(head("20"), "status line"),
                arguments(head("2000 OK"), "status line"),
                arguments(head("200 O\0K"), "status line"),
                arguments(head("099 Low"), "100 to 999"),
                arguments(head("+20 OK"), "100 to 999"),
                arguments(head("2x0 OK"), "100 to 999"),
                arguments("HTTP/1.1 200 OK\n\n", "no CR"),
                arguments(head("200 OK", " A: b"), "folding"),
                arguments(head("200 OK", "A : b"), "name"),
                arguments(head("200 OK", "A: b\0"), "control character"),
                arguments(head("200 OK", "Content-Length: 1", "Content-Length: 2"), "more than one"),
                arguments(head("200 OK", "Content-Length: 1", "Transfer-Encoding: chunked"), "both"),
                arguments(head("200 OK", "Transfer-Encoding: gzip"), "not exactly"),
                arguments(head("200 OK", "A: " + "a".repeat(100)), "maxHeadBytes = 100"),
                arguments(head("101 Switch", "Upgrade: x"), "no Upgrade"),
                arguments("HTTP/1.1 200 OK\r\n", "ended inside a head"),
                arguments(head("200 OK", "Content-Length: 2") + "a", "ended 1 bytes into a body of 2"),
                arguments(head("200 OK", "Transfer-Encoding: chunked") + "1\r\na\r\n", "into a chunked body"),
                arguments(NEXT + NEXT, "no request was waiting"));
    }

    @ParameterizedTest
    @MethodSource("refused")
    void refuses(String wire, String words) {
        Parsed parsed = Parsed.anySplit(Parsed.responses(TIGHT, "GET"), wire);
        assertThat(parsed.error()).contains(words);
        assertThat(parsed.status()).isEqualTo(502);
    }
}
