package io.gyre.http;

import static io.gyre.http.Served.get;
import static io.gyre.http.Served.ok;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.loop.LogCapture;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Responses whose bodies are too large for the write queue, or fail. */
class ResponseBodiesTest {
    private static final int MAX_QUEUED_BYTES = 1 << 20;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneValueThatIsLargerThanTheWriteQueueArrivesWhole(boolean throughWriter) {
        var text = new StringBuilder();
        new Random(1).ints(3 * MAX_QUEUED_BYTES + 1, 'a', 'z').forEach(text::appendCodePoint);
        Bytes large = Bytes.of(text.toString());
        try (var served = new Served((_, exchange) -> {
            if (!throughWriter) {
                return Response.of(200).withBody(Body.of(large));
            }
            BodyWriter writer = Body.writer(exchange.loop(), large.size());
            writer.write(large);
            writer.end();
            return Response.of(200).withBody(writer.body());
        })) {
            var channel = served.harness.channel();
            channel.setLimits(channel.limits().withMaxQueuedBytes(MAX_QUEUED_BYTES));
            served.harness.setStalled(true);
            served.harness.feed(get("/") + get("/").replace("GET", "HEAD") + get("/"));
            served.harness.setStalled(false);

            assertThat(served.harness.closeCause()).isNull();
            String whole = ok(text.toString());
            String head = whole.substring(0, whole.length() - large.size());
            assertThat(served.output().equals(whole + head + whole)).isTrue();
        }
    }

    @Test
    void noRequestIsServedBehindABodyThatFailedAndEndsAtTheClose() {
        List<String> paths = new ArrayList<>();
        try (var _ = new LogCapture();
                var served = new Served((request, exchange) -> {
                    paths.add(request.path());
                    BodyWriter writer = Body.writer(exchange.loop());
                    writer.write("part");
                    writer.fail(new IOException("no more"));
                    return Response.of(200).withBody(writer.body());
                })) {
            served.harness.feed("GET /first HTTP/1.0\r\nConnection: keep-alive\r\n\r\n" + get("/behind"));

            assertThat(paths).containsExactly("/first");
            assertThat(served.harness.closeCause()).hasMessage("no more");
        }
    }
}
