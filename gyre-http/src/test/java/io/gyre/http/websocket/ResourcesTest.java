package io.gyre.http.websocket;

import static io.gyre.http.websocket.Wire.BINARY;
import static io.gyre.http.websocket.Wire.BINARY_START;
import static io.gyre.http.websocket.Wire.COMPRESSED;
import static io.gyre.http.websocket.Wire.masked;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LogCapture;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What peers can cost a server. */
class ResourcesTest {
    private static Bytes repeat(Bytes frame, int count) {
        return Wire.join(Collections.nCopies(count, frame).toArray(Bytes[]::new));
    }

    @Test
    void oneReadThatInflatesToManyMegabytesLetsTheLoopDoOtherWork() {
        Bytes frame = masked(BINARY | COMPRESSED, Wire.deflate(Bytes.copyOf(new byte[1 << 20])));
        List<String> order = new ArrayList<>();
        try (var server = Endpoint.server(WebSocketSettings.DEFAULT.withCompression(true), (channel, _) -> {
            order.add("message");
            channel.loop().execute(() -> order.add("task"));
        })) {
            server.feed(repeat(frame, 3));
            server.advance(Duration.ofSeconds(1));

            assertThat(order).containsExactly("message", "task", "message", "task", "message", "task");
        }
    }

    @Test
    void anEchoStopsReadingFromAPeerThatDoesNotRead() {
        Bytes payload = Wire.noise(10_000);
        try (var server = Endpoint.server(Channel::write)) {
            server.setStalled(true);
            server.feed(repeat(masked(BINARY, payload), 400));
            assertThat(server.channel().queuedBytes()).isLessThan(300_000);

            server.setStalled(false);
            assertThat(server.output()).isEqualTo(repeat(Wire.plain(BINARY, payload), 400));
        }
    }

    @SimulationTest(seeds = 3)
    void unfinishedMessagesCountTowardsTheGroupsMemory(Simulation sim) throws Exception {
        sim.faults().none();
        var group =
                sim.host("server").newGroup(EventLoopGroup.builder().threads(1).maxBufferBytes(16 << 20));
        List<Channel<Message>> accepted = new ArrayList<>();
        var agreement = new Agreement(Role.SERVER, WebSocketSettings.DEFAULT, null, null);
        new ServerBootstrap()
                .group(group)
                .childPipeline(agreement.under(pipeline -> {
                    accepted.add(pipeline.handle(Channel::write));
                    return accepted.getLast();
                }))
                .bind(80)
                .sync();
        var peers =
                new Bootstrap().group(sim.host("peers").group()).pipeline(next -> next.handle((_, in) -> in.clear()));
        Bytes unfinished = masked(BINARY_START, Wire.noise(4 << 20));
        try (var _ = new LogCapture()) {
            for (int i = 0; i < 8; i++) {
                peers.connect("server", 80).sync().write(new Buffer().write(unfinished));
            }
            sim.runFor(Duration.ofSeconds(20));
        }

        assertThat(accepted).filteredOn(Channel::isOpen).hasSizeBetween(1, 4);
        assertThat(accepted)
                .filteredOn(channel -> !channel.isOpen())
                .allMatch(channel -> channel.closeFuture().cause() instanceof LimitExceededException);
    }
}
