package io.gyre.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Decoder;
import io.gyre.channel.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/**
 * What a public codec makes of some text and then the end of input.
 *
 * @param messages the complete ones, as {@code start|name=value|...|[body]|trailer=value}
 * @param status that of the error, or 0 if there was none
 */
record Parsed(List<String> messages, int status, String error) {
    static Callable<Decoder<?>> requests(HttpLimits limits) {
        return () -> HttpCodecs.newServerCodec(limits).newDecoder();
    }

    /** Decoders of the responses to requests with these methods. */
    static Callable<Decoder<?>> responses(HttpLimits limits, String... methods) {
        return () -> {
            var codec = HttpCodecs.newClientCodec(limits);
            for (String method : methods) {
                codec.encoder()
                        .encode(Request.of(method, method.equals("CONNECT") ? "h:1" : "http://h/"), new Buffer());
            }
            return codec.newDecoder();
        };
    }

    /** Decodes the text whole, split in two at every byte, and a byte at a time, and checks that all agree. */
    static Parsed anySplit(Callable<Decoder<?>> decoders, String wire) {
        Parsed whole = of(decoders, wire);
        for (int cut = 1; cut < wire.length(); cut++) {
            assertThat(of(decoders, wire, cut)).as("split at %d: %s", cut, wire).isEqualTo(whole);
        }
        assertThat(of(decoders, wire, IntStream.range(1, wire.length()).toArray()))
                .as("a byte at a time: %s", wire)
                .isEqualTo(whole);
        return whole;
    }

    /** Decodes the text in reads that end at these rising indexes, and then the rest. */
    static Parsed of(Callable<Decoder<?>> decoders, String wire, int... cuts) {
        Transcript transcript = new Transcript();
        try {
            Decoder<?> decoder = decoders.call();
            Buffer in = new Buffer();
            for (int i = 0, from = 0; i <= cuts.length; i++) {
                int to = i < cuts.length ? cuts[i] : wire.length();
                in.writeString(wire.substring(from, to), ISO_8859_1);
                from = to;
                for (Object part; (part = decoder.decode(in, Limits.DEFAULT)) != null; ) {
                    transcript.add(part);
                }
            }
            for (Object part; (part = decoder.decodeLast(in, Limits.DEFAULT)) != null; ) {
                transcript.add(part);
            }
            return new Parsed(transcript.messages, 0, "");
        } catch (BadMessageException error) {
            return new Parsed(transcript.messages, error.status(), error.getMessage());
        } catch (Exception other) {
            throw new AssertionError("not a refusal, for " + wire, other);
        }
    }

    private static final class Transcript {
        final List<String> messages = new ArrayList<>();
        final StringBuilder message = new StringBuilder();

        void add(Object part) {
            switch (part) {
                case Request head -> begin(head.method() + " " + head.target(), head.version(), head.headers());
                case Response head -> {
                    begin("" + head.status(), head.version(), head.headers());
                    if (head.body().equals(Body.EMPTY)) {
                        end(Headers.EMPTY);
                    }
                }
                case Content.Data(Bytes bytes) -> message.append(bytes.toString(ISO_8859_1));
                case Content.End(Headers trailers) -> end(trailers);
                default -> throw new AssertionError(part);
            }
        }

        private void begin(String start, Version version, Headers headers) {
            message.append(start).append(version == Version.HTTP_1_0 ? " 1.0" : "");
            append(headers);
            message.append("|[");
        }

        private void end(Headers trailers) {
            message.append(']');
            append(trailers);
            messages.add(message.toString());
            message.setLength(0);
        }

        private void append(Headers fields) {
            fields.forEach((name, value) ->
                    message.append('|').append(name).append('=').append(value));
        }
    }
}
