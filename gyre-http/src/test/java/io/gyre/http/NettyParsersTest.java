package io.gyre.http;

import static io.gyre.http.RandomMessages.SEEDS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Decoder;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMessage;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Both accept every valid message, and where both accept a damaged one, they read the same from it. */
class NettyParsersTest {
    @Test
    void requests() {
        compare(Parsed.requests(HttpLimits.DEFAULT), HttpRequestDecoder::new, RandomMessages::request);
    }

    @Test
    void responses() {
        compare(Parsed.responses(HttpLimits.DEFAULT, "GET", "GET"), HttpResponseDecoder::new, RandomMessages::response);
    }

    private static void compare(
            Callable<Decoder<?>> ours, Supplier<ChannelHandler> theirs, Function<RandomMessages, String> message) {
        int compared = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            var random = new RandomMessages(seed);
            String valid = message.apply(random) + message.apply(random);
            assertThat(comparable(Parsed.of(ours, valid).messages()))
                    .as("seed %d", seed)
                    .hasSize(2)
                    .isEqualTo(comparable(parse(theirs.get(), valid)));

            String damaged = random.damage(valid);
            List<String> mine = comparable(Parsed.of(ours, damaged).messages());
            List<String> other = comparable(parse(theirs.get(), damaged));
            int both = Math.min(mine.size(), other.size());
            assertThat(mine.subList(0, both)).as("seed %d: %s", seed, damaged).isEqualTo(other.subList(0, both));
            compared += both;
        }
        assertThat(compared).isGreaterThan(SEEDS / 2);
    }

    /**
     * Netty rewrites a length's digits, and joins a folded line with one space where Gyre keeps the blanks. Neither
     * changes a meaning.
     */
    private static List<String> comparable(List<String> messages) {
        return messages.stream()
                .map(message -> {
                    int body = message.indexOf("|[");
                    String head = message.substring(0, body)
                            .replaceAll("(?i)(content-length=)0+(?=\\d)", "$1")
                            .replaceAll("[ \t]+", " ")
                            .replaceAll(" (?=\\||$)|(?<==) ", "");
                    return head + message.substring(body);
                })
                .toList();
    }

    /** The messages before the first failure, in the form of {@link Parsed}. */
    private static List<String> parse(ChannelHandler decoder, String wire) {
        var channel = new EmbeddedChannel(decoder);
        channel.writeInbound(Unpooled.wrappedBuffer(wire.getBytes(ISO_8859_1)));
        channel.finish();
        List<String> messages = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (Object next : channel.inboundMessages()) {
            if (!(next instanceof HttpObject part) || part.decoderResult().isFailure()) {
                break;
            }
            if (part instanceof HttpMessage head) {
                text.append(
                        head instanceof HttpRequest request
                                ? request.method() + " " + request.uri()
                                : ((HttpResponse) head).status().code());
                text.append(head.protocolVersion().minorVersion() == 0 ? " 1.0" : "");
                append(head.headers(), text).append("|[");
            }
            if (part instanceof HttpContent content) {
                text.append(content.content().toString(ISO_8859_1));
            }
            if (part instanceof LastHttpContent last) {
                messages.add(append(last.trailingHeaders(), text.append(']')).toString());
                text.setLength(0);
            }
        }
        channel.releaseInbound();
        return messages;
    }

    private static StringBuilder append(HttpHeaders fields, StringBuilder text) {
        fields.forEach(
                field -> text.append('|').append(field.getKey()).append('=').append(field.getValue()));
        return text;
    }
}
