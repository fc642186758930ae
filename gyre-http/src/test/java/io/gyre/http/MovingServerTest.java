package io.gyre.http;

import static io.gyre.http.Served.get;
import static io.gyre.http.Served.ok;
import static io.gyre.http.Served.post;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A server whose connection moves between two loops. */
class MovingServerTest {
    private final StringBuilder received = new StringBuilder();
    private Simulation simulation;
    private Channel<Void> served;
    private Channel<Buffer> client;

    private void connect(Simulation in, HttpService service) throws Exception {
        simulation = in;
        new ServerBootstrap()
                .group(simulation.host("web").newGroup(EventLoopGroup.builder().threads(2)))
                .childMovable(true)
                .childPipeline(pipeline -> {
                    served = HttpServer.of(service).serve(pipeline);
                    return served;
                })
                .bind(80)
                .sync();
        client = new Bootstrap()
                .group(simulation.host("browser").group())
                .pipeline(pipeline -> pipeline.handle(
                        (_, bytes) -> received.append(bytes.readBytes().toString(ISO_8859_1))))
                .connect("web", 80)
                .sync();
        simulation.runUntil("the accept", () -> served != null);
    }

    private void move() throws Exception {
        EventLoop from = served.loop();
        for (EventLoop loop : from.parent()) {
            if (loop != from) {
                served.moveTo(loop).sync();
            }
        }
    }

    private void send(String text) {
        client.write(new Buffer().write(Bytes.of(text, ISO_8859_1)));
        simulation.runFor(Duration.ofSeconds(1));
    }

    private String received() {
        return received.toString().replaceAll("Date: .* GMT\r\n", "");
    }

    @SimulationTest(seeds = 10)
    void itMovesBetweenExchangesAndInsideAHeadButNotDuringAnExchange(Simulation in) throws Exception {
        var later = new CompletableFuture<Reply>();
        connect(in, (request, exchange) -> {
            assertThat(exchange.loop()).isSameAs(served.loop());
            return request.method().equals("POST") ? Reply.later(later) : Served.ECHO.serve(request, exchange);
        });
        send(get("/a") + get("/b").substring(0, 9));
        move();
        send(get("/b").substring(9) + post("Content-Length: 0"));
        assertThatThrownBy(this::move).hasMessageContaining("declined");
        later.complete(Response.of(200).withBody(Body.of("c")));
        simulation.runFor(Duration.ofSeconds(1));
        move();
        send(get("/d"));
        assertThat(received()).isEqualTo(ok("/a") + ok("/b") + ok("c") + ok("/d"));
    }

    @SimulationTest(seeds = 10)
    void aSlowHeadIsTimedOutOnTimeWhereverItIs(Simulation in) throws Exception {
        connect(in, Served.ECHO);
        send("GET / HT");
        simulation.runFor(HttpLimits.DEFAULT.headTimeout().minusSeconds(3));
        EventLoop first = served.loop();
        move();
        simulation.runFor(Duration.ofSeconds(1));
        assertThat(first.stats().pendingTimers()).isZero();
        assertThat(received()).isEmpty();
        simulation.runFor(Duration.ofSeconds(3));
        assertThat(received()).startsWith("HTTP/1.1 408");
    }
}
