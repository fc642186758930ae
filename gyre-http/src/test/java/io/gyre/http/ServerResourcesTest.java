package io.gyre.http;

import static io.gyre.http.Served.post;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LogCapture;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;

/** What a crowd of clients can cost a server. */
class ServerResourcesTest {
    private static final int MEMORY_LIMIT = 4 << 20;
    private static final int MEGABYTE = 1 << 20;

    private final List<Channel<Void>> accepted = new ArrayList<>();
    private final Reply never = Reply.later(new CompletableFuture<>());
    private Simulation sim;

    @BeforeEach
    void start(Simulation given) {
        sim = given;
        sim.faults().none();
    }

    private void serve(HttpService service) throws Exception {
        var settings = EventLoopGroup.builder().threads(1).maxBufferBytes(MEMORY_LIMIT);
        HttpServer http = HttpServer.of(service);
        new ServerBootstrap()
                .group(sim.host("server").newGroup(settings))
                .childPipeline(pipeline -> {
                    accepted.add(http.serve(pipeline));
                    return accepted.getLast();
                })
                .bind(80)
                .sync();
    }

    private Channel<Buffer> send(String text) throws Exception {
        Channel<Buffer> client = new Bootstrap()
                .group(sim.host("clients").group())
                .pipeline(next -> next.handle((_, in) -> in.clear()))
                .connect("server", 80)
                .sync();
        client.write(new Buffer().writeString(text, ISO_8859_1));
        return client;
    }

    /** The clients come one after another, so that none of this waits in the connections' own buffers. */
    private void sendFromMany(int clients, String text) throws Exception {
        try (var _ = new LogCapture()) {
            for (int i = 0; i < clients; i++) {
                send(text);
                sim.runFor(ofSeconds(20).dividedBy(clients));
            }
        }
    }

    private void assertAtMostOpen(int count) {
        assertThat(accepted.stream().filter(Channel::isOpen).count()).isBetween(1L, (long) count);
        assertThat(accepted)
                .filteredOn(channel -> !channel.isOpen())
                .allMatch(channel -> channel.closeFuture().cause() instanceof LimitExceededException error
                        && error.limit().equals("maxBufferBytes"));
    }

    private static String upload(int declared, int sent) {
        return post("Content-Length: " + declared) + "b".repeat(sent);
    }

    @SimulationTest(seeds = 2)
    void bodiesThatAreBeingReadWholeCountTowardsTheGroupsMemory() throws Exception {
        serve((request, _) -> Reply.later(request.body().readAll().map(_ -> Response.of(204))));
        sendFromMany(10, upload(MEGABYTE + 1, MEGABYTE));
        assertAtMostOpen(4);
    }

    @SimulationTest(seeds = 2)
    void aWholeBodyCountsUntilItIsAnswered() throws Exception {
        serve((request, _) -> Reply.later(request.body().readAll().map(_ -> never)));
        sendFromMany(10, upload(MEGABYTE, MEGABYTE));
        assertAtMostOpen(4);
    }

    @SimulationTest(seeds = 2)
    void theHeadAndTheUnreadBodyOfAWaitingRequestCount() throws Exception {
        serve((_, _) -> never);
        sendFromMany(60, post("Content-Length: 50000\r\nPad: " + "p".repeat(50_000)) + "b".repeat(50_000));
        assertAtMostOpen(MEMORY_LIMIT / 100_000);
    }

    @SimulationTest(seeds = 2)
    void aBodyThatWasAnsweredCountsNoLonger() throws Exception {
        serve((request, _) -> Reply.later(request.body().readAll().map(_ -> Response.of(204))));
        sendFromMany(10, upload(MEGABYTE, MEGABYTE));
        assertThat(accepted).hasSize(10).allMatch(Channel::isOpen);
    }

    @SimulationTest(seeds = 2)
    void aStreamedBodyCountsOnlyForWhatWaits() throws Exception {
        serve(Served.ECHO);
        sendFromMany(1, upload(3 * MEMORY_LIMIT, 2 * MEMORY_LIMIT));
        assertThat(accepted).singleElement().matches(Channel::isOpen);
    }
}
