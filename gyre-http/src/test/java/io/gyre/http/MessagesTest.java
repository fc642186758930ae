package io.gyre.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessagesTest {
    @Test
    void theWordScansAgreeWithTheGrammarForEveryByteAtEveryPlace() {
        for (int value = 0; value < 256; value++) {
            boolean visible = value > ' ' && value != 0x7f;
            boolean token = visible && value < 0x7f && "\"(),/:;<=>?@[\\]{}".indexOf(value) < 0;
            for (int at = 0; at < 17; at++) {
                byte[] bytes = new byte[20 + Syntax.PADDING];
                Arrays.fill(bytes, 0, 20, (byte) 'z');
                bytes[at] = (byte) value;
                assertThat(Syntax.tokenEnd(bytes, 0)).isEqualTo(token ? 20 : at);
                assertThat(Syntax.targetEnd(bytes, 0)).isEqualTo(visible ? 20 : at);
                assertThat(Syntax.textEnd(bytes, 0)).isEqualTo(visible || value == ' ' || value == '\t' ? 20 : at);
            }
        }
    }

    @Test
    void findsFieldsInAnyCase() {
        Headers headers = Headers.of("Ab", " 1 ", "A", "b:2", "AB", "3");
        assertThat(headers.get("ab")).isEqualTo("1");
        assertThat(headers.all("ab")).containsExactly("1", "3");
        assertThat(headers.get("A: b")).isNull();
        assertThat(headers.contains("")).isFalse();
        assertThat(headers.contains("a-name-that-is-longer-than-all-of-them")).isFalse();
        assertThat(headers.without("aB")).isEqualTo(Headers.of("a", "b:2")).hasSameHashCodeAs(Headers.of("a", "b:2"));
        assertThat(headers.with("ab", "4")).isEqualTo(Headers.of("A", "b:2", "ab", "4"));
        assertThat(headers.plus("A", "").all("a")).containsExactly("b:2", "");
        assertThat(headers.without("a").without("ab").isEmpty()).isTrue();
    }

    @Test
    void splitsLists() {
        Headers headers = Headers.of("L", "a, ,B;q=\"x,\\\",y\" ,", "M", "m", "l", "c,\"open\\");
        assertThat(headers.elements("l")).containsExactly("a", "B;q=\"x,\\\",y\"", "c", "\"open\\");
        assertThat(headers.hasToken("l", "C")).isTrue();
        assertThat(headers.hasToken("l", "b")).isFalse();
        assertThat(headers.hasToken("l", "m")).isFalse();
    }

    @Test
    void dropsWhatAProxyMustNotPassOn() {
        Headers headers = Headers.of("Connection", "close, X-Hop", "x-hop", "1", "TE", "trailers", "Accept", "*/*");
        assertThat(headers.endToEnd()).isEqualTo(Headers.of("Accept", "*/*"));
    }

    @Test
    void keepsCredentialsOutOfLogs() {
        assertThat(Headers.of("Cookie", "secret", "A", "b")).hasToString("Headers[Cookie: (hidden), A: b]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\r", "\n", "\0", "\u007f", "\u010a"})
    void textStaysText(String bad) {
        String text = "a" + bad;
        String code = "U+%04X".formatted((int) bad.charAt(0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Headers.of("A", text))
                .withMessageContaining(code);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Headers.of(text, "b"))
                .withMessageContaining(code);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Request.get("/" + text))
                .withMessageContaining(code);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Request.of(text, "/"))
                .withMessageContaining(code);
    }

    @Test
    void refusesWhatCouldNotBeSent() {
        assertThatIllegalArgumentException().isThrownBy(() -> Headers.of("A"));
        assertThatIllegalArgumentException().isThrownBy(() -> Headers.of("", "b"));
        assertThatIllegalArgumentException().isThrownBy(() -> Request.get("/a b"));
        assertThatIllegalArgumentException().isThrownBy(() -> Request.get("relative"));
        assertThatIllegalArgumentException().isThrownBy(() -> Response.of(99));
        assertThatIllegalArgumentException().isThrownBy(() -> Response.of(1000));
        assertThatIllegalArgumentException().isThrownBy(() -> Reply.upgrade(Response.of(101), _ -> null));
        assertThatIllegalArgumentException().isThrownBy(() -> HttpLimits.DEFAULT.withIdleTimeout(Duration.ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> HttpLimits.DEFAULT.withMaxHeaders(-1));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            GET,     /a/b%20?c=d?e,       /a/b%20, c=d?e, header
            GET,     //x/y?,              //x/y,   '',    header
            GET,     http://h:1/p?q,      /p,      q,     h:1
            GET,     https://[::1]?a/b,   /,       a/b,   [::1]
            OPTIONS, *,                   *,       ,      header
            CONNECT, h:443,               '',      ,      h:443
            """)
    void takesATargetApart(String method, String target, String path, String query, String authority) {
        Request request = Request.of(method, target).withHeader("Host", "header");
        assertThat(Arrays.asList(request.target(), request.path(), request.query(), request.authority()))
                .containsExactly(target, path, query, authority);
    }

    @Test
    void messagesAreValues() {
        assertThat(Request.post("/a", Body.of("b")).withTarget("/c")).isEqualTo(Request.post("/c", Body.of("b")));
        assertThat(Response.text("a").withStatus(404))
                .isEqualTo(Response.text(404, "a"))
                .isNotEqualTo(Response.of(404));
    }
}
