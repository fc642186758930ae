package io.gyre.examples.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.ServerBootstrap;
import io.gyre.http.Body;
import io.gyre.http.BodyReader;
import io.gyre.http.BodyWriter;
import io.gyre.http.Headers;
import io.gyre.http.HttpClient;
import io.gyre.http.HttpServer;
import io.gyre.http.HttpService;
import io.gyre.http.Reply;
import io.gyre.http.Request;
import io.gyre.http.Response;
import io.gyre.loop.EventLoopGroup;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

class ReverseProxyTest {
    private static void serve(EventLoopGroup group, HttpService service) throws Exception {
        new ServerBootstrap()
                .group(group)
                .childPipeline(HttpServer.of(service)::serve)
                .bind(80)
                .sync();
    }

    /** Starts a backend and its proxy, and returns a client of the proxy. */
    private static HttpClient start(Simulation sim, HttpService backend) throws Exception {
        serve(sim.host("server").group(), backend);
        EventLoopGroup group = sim.host("proxy").group();
        serve(group, new ReverseProxy(HttpClient.of(group, "http://server")));
        return HttpClient.of(sim.host("app").group(), "http://proxy");
    }

    @SimulationTest(seeds = 3)
    void hopByHopHeadersStopAtTheProxy(Simulation sim) throws Exception {
        List<Request> seen = new ArrayList<>();
        HttpClient client = start(sim, (request, _) -> {
            seen.add(request);
            return Response.of(204).withHeaders(Headers.of("Connection", "A", "A", "1", "Keep-Alive", "x", "B", "2"));
        });
        Headers sent = Headers.of(
                "Host",
                "decoy",
                "Connection",
                "C, Host",
                "C",
                "3",
                "TE",
                "trailers",
                "X-Forwarded-For",
                "me",
                "D",
                "4");
        Headers got = client.fetch(Request.get("http://site?q").withHeaders(sent))
                .sync()
                .headers();
        assertThat(got.without("Date")).isEqualTo(Headers.of("B", "2", "Via", "1.1 gyre"));
        assertThat(seen.getFirst().target()).isEqualTo("/?q");
        String app = sim.host("app").address().getHostAddress();
        assertThat(seen.getFirst().headers())
                .isEqualTo(Headers.of("D", "4", "Via", "1.1 gyre", "X-Forwarded-For", app, "Host", "site"));
    }

    @SimulationTest(seeds = 3)
    void aReaderThatStopsHoldsUpTheWriterThroughFourHops(Simulation sim) throws Exception {
        sim.faults().socketBuffers(64 * 1024);
        HttpClient client = start(sim, (request, _) -> Response.of(200).withBody(request.body()));
        BodyWriter writer = Body.writer(sim.host("app").group().next());
        Bytes piece = Bytes.copyOf(new byte[64 * 1024]);
        writer.write(piece);
        BodyReader reader =
                client.send(Request.post("/", writer.body())).sync().body().reader();
        long written = piece.size();
        for (; writer.isWritable() && written < 16 << 20; written += piece.size()) {
            writer.write(piece);
            sim.runFor(Duration.ofMillis(250));
        }
        sim.runFor(Duration.ofSeconds(5));
        assertThat(writer.isWritable()).isFalse();
        assertThat(written).isLessThan(4 << 20);
        writer.end();
        for (Bytes read = reader.read().sync();
                read != null;
                read = reader.read().sync()) {
            written -= read.size();
        }
        assertThat(written).isZero();
    }

    @SimulationTest(seeds = 3)
    void aBackendThatIsSilentOrAwayHasItsStatus(Simulation sim) throws Exception {
        start(sim, (_, exchange) -> Reply.later(exchange.loop().<Response>newPromise()));
        HttpClient client = HttpClient.builder(sim.host("app").group())
                .timeout(Duration.ofMinutes(1))
                .build("http://proxy");
        assertThat(client.fetch(Request.get("/")).sync().status()).isEqualTo(504);
        sim.host("server").group().close();
        assertThat(client.fetch(Request.get("/")).sync().status()).isEqualTo(502);
    }

    @SimulationTest(seeds = 5)
    void theBackendLearnsThatTheClientHasGone(Simulation sim) throws Exception {
        List<String> events = new ArrayList<>();
        start(sim, (_, exchange) -> {
            events.add("asked");
            exchange.whenGone().addListener(_ -> events.add("gone"));
            return Reply.later(exchange.loop().<Response>newPromise());
        });
        Channel<Buffer> client = new Bootstrap()
                .group(sim.host("app").group())
                .pipeline(pipeline -> pipeline.handle((_, in) -> in.skip(in.size())))
                .connect("proxy", 80)
                .sync();
        client.write(new Buffer().writeString("GET / HTTP/1.0\r\n\r\n", ISO_8859_1));
        sim.runUntil("the request", () -> !events.isEmpty());
        client.abort();
        sim.runFor(Duration.ofSeconds(1));
        assertThat(events).containsExactly("asked", "gone");
    }
}
