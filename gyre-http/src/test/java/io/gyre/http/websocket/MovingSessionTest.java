package io.gyre.http.websocket;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.Initializer;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** WebSockets whose two ends move between loops all the time. */
class MovingSessionTest {
    private static final WebSocketSettings SETTINGS = WebSocketSettings.DEFAULT.withCompression(true);

    private static Initializer<Buffer, Buffer, Message> moving(Role role, Handler<Message, Message> handler) {
        return pipeline -> {
            Channel<Message> channel = Session.addTo(
                            pipeline, new Agreement(role, SETTINGS, new DeflateTerms(15, true), null))
                    .handle(Channels.movable(handler));
            keepMoving(channel);
            return channel;
        };
    }

    private static void keepMoving(Channel<?> channel) {
        Runnable move = () -> {
            var _ = channel.moveTo(channel.loop().parent().next());
            keepMoving(channel);
        };
        var _ = channel.schedule(move, Duration.ofMillis(1));
    }

    @SimulationTest(seeds = 5)
    void compressedMessagesPingsAndTheCloseAllArrive(Simulation simulation) throws Exception {
        simulation.faults().bandwidth(1_000_000);
        EventLoopGroup group =
                simulation.host("web").newGroup(EventLoopGroup.builder().threads(3));
        new ServerBootstrap()
                .group(group)
                .childMovable(true)
                .childPipeline(moving(Role.SERVER, Channel::write))
                .bind(80)
                .sync();
        List<Message> echoed = new ArrayList<>();
        Channel<Message> client = new Bootstrap()
                .group(simulation
                        .host("browser")
                        .newGroup(EventLoopGroup.builder().threads(3)))
                .movable(true)
                .pipeline(moving(Role.CLIENT, (_, message) -> echoed.add(message)))
                .connect("web", 80)
                .sync();

        List<Message> sent = new ArrayList<>();
        for (int length = 1; length < 100_000; length *= 4) {
            sent.add(Message.binary(Wire.noise(length)));
            sent.add(Message.text("text".repeat(length)));
        }
        sent.forEach(client::write);
        WebSocket.of(client).ping().sync();
        simulation.runUntil("the echoes", () -> echoed.size() == sent.size());
        client.close().sync();

        assertThat(echoed).isEqualTo(sent);
        assertThat(WebSocket.of(client).peerStatus().code()).isEqualTo(CloseStatus.NORMAL);
        assertThat(group).allMatch(loop -> loop.stats().movesIn() > 0);
    }
}
