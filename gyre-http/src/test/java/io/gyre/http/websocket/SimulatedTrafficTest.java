package io.gyre.http.websocket;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.ServerBootstrap;
import io.gyre.http.HttpServer;
import io.gyre.loop.EventLoop;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** A client and a server on the simulated network. */
class SimulatedTrafficTest {
    /** One end, which remembers all that it has sent and received. */
    private static class Party implements Handler<Message, Message> {
        final List<Message> sent = new ArrayList<>();
        final List<Message> received = new ArrayList<>();
        Channel<Message> channel;
        boolean closed;
        Throwable cause;

        void send(Message message) {
            if (channel.write(message)) {
                sent.add(message);
            }
        }

        @Override
        public void onOpen(Channel<Message> opened) {
            channel = opened;
        }

        @Override
        public void onMessage(Channel<Message> from, Message message) {
            received.add(message);
        }

        @Override
        public void onClose(Channel<Message> from, Throwable why) {
            closed = true;
            cause = why;
        }
    }

    private static void listen(Host host, WebSocketSettings settings, Handler<Message, Message> handler)
            throws Exception {
        HttpServer http = HttpServer.of(
                (request, _) -> WebSocket.accept(request, settings, next -> next.handle(Channels.movable(handler))));
        new ServerBootstrap()
                .group(host.group())
                .childMovable(true)
                .childPipeline(http::serve)
                .bind(80)
                .sync();
    }

    private static void connect(Host host, WebSocketSettings settings, Party party) throws Exception {
        WebSocket.connect(host.group(), "ws://server", settings, pipeline -> pipeline.handle(party))
                .sync();
    }

    private static Message randomMessage(RandomGenerator random) {
        int size = random.nextInt(random.nextInt(8) == 0 ? 100_000 : 400);
        return random.nextBoolean() ? Message.text("aé€".repeat(size / 6)) : Message.binary(Wire.noise(size));
    }

    @SimulationTest(seeds = 200)
    void messagesArriveInOrderAndAnOrderlyCloseLosesNone(Simulation sim) throws Exception {
        RandomGenerator random = sim.random();
        sim.failOnExceptions();
        var settings = WebSocketSettings.DEFAULT.withCompression(random.nextBoolean());
        Party server = new Party();
        Party client = new Party();
        listen(sim.host("server"), settings, server);
        connect(sim.host("client"), settings, client);
        sim.runUntil("both ends to open", () -> server.channel != null && client.channel != null);
        boolean hostile = random.nextBoolean();
        if (hostile) {
            sim.faults().hostile();
        }
        for (int step = random.nextInt(40); step > 0; step--) {
            act(sim, random.nextBoolean() ? server : client);
            if (random.nextInt(10) == 0) {
                var _ = server.channel.moveTo(server.channel.loop().parent().next());
            }
        }

        Party first = random.nextBoolean() ? server : client;
        Party second = first == server ? client : server;
        boolean keepsReading = random.nextBoolean();
        var _ = keepsReading ? first.channel.shutdownOutput() : first.channel.close();
        second.send(randomMessage(random));
        first.channel.resume();
        second.channel.resume();
        sim.runUntil("both ends to close", () -> server.closed && client.closed);

        assertThat(second.received).isEqualTo(first.sent.subList(0, second.received.size()));
        assertThat(first.received).isEqualTo(second.sent.subList(0, first.received.size()));
        if (!hostile) {
            assertThat(first.cause).isNull();
            assertThat(second.cause).isNull();
        }
        if (first.cause == null || second.cause == null) {
            assertThat(second.received).hasSameSizeAs(first.sent);
        }
        if (first.cause == null && keepsReading) {
            assertThat(first.received).hasSameSizeAs(second.sent);
        }
    }

    private static void act(Simulation sim, Party party) {
        switch (sim.random().nextInt(10)) {
            case 0 -> party.channel.pause();
            case 1 -> party.channel.resume();
            case 2 -> WebSocket.of(party.channel).ping();
            case 3, 4 -> sim.runFor(Duration.ofMillis(sim.random().nextInt(200)));
            default -> party.send(randomMessage(sim.random()));
        }
    }

    @SimulationTest(seeds = 10)
    void aChannelMovesToAnotherLoopInsideACompressedMessage(Simulation sim) throws Exception {
        sim.faults().bandwidth(100_000);
        var settings = WebSocketSettings.DEFAULT.withCompression(true);
        Party server = new Party();
        Party client = new Party();
        listen(sim.host("server"), settings, server);
        connect(sim.host("client"), settings, client);
        client.send(Message.binary(Wire.join(Wire.noise(200_000), Bytes.of("a".repeat(200_000)))));
        sim.runFor(Duration.ofSeconds(1));
        for (EventLoop loop : sim.host("server").group()) {
            server.channel.moveTo(loop).sync();
        }

        sim.runUntil("the message", () -> server.received.equals(client.sent));
    }

    @SimulationTest(seeds = 30)
    void theHeartbeatKeepsAnIdleConnectionThroughAStallAndFindsAPartition(Simulation sim) throws Exception {
        Host serverHost = sim.host("server");
        Host clientHost = sim.host("client");
        Party server = new Party();
        Party client = new Party();
        listen(serverHost, WebSocketSettings.DEFAULT, server);
        connect(clientHost, WebSocketSettings.DEFAULT.withHeartbeat(Duration.ZERO), client);
        sim.runFor(Duration.ofMillis(sim.random().nextInt(600_000)));
        serverHost.stall(Duration.ofSeconds(sim.random().nextInt(300)));
        sim.runFor(Duration.ofMinutes(10));
        assertThat(server.closed).isFalse();

        sim.partition(serverHost, clientHost);
        sim.runFor(Duration.ofSeconds(91));
        assertThat(server.cause).hasMessageContaining("heartbeat");
    }

    @SimulationTest(seeds = 10)
    void theHeartbeatSparesAPeerThatSlowlyTakesWhatIsAheadOfThePing(Simulation sim) throws Exception {
        sim.faults()
                .bandwidth(10_000)
                .socketBuffers(64 * 1024)
                .hiddenDelivery(0)
                .sendBuffers(4 << 20);
        Party server = new Party();
        Party client = new Party();
        listen(sim.host("server"), WebSocketSettings.DEFAULT, server);
        connect(sim.host("client"), WebSocketSettings.DEFAULT, client);
        sim.runUntil("the server to open", () -> server.channel != null);
        for (int i = 0; i < 50; i++) {
            server.send(Message.binary(Wire.noise(100_000)));
        }
        sim.runUntil("every message", () -> client.received.size() == 50);
        sim.runFor(Duration.ofMinutes(2));

        assertThat(server.closed).isFalse();
    }

    @SimulationTest(seeds = 20)
    void aBroadcastReachesMembersWithAndWithoutCompressionAndAShutdownSaysGoingAway(Simulation sim) throws Exception {
        ChannelGroup<Message> room = new ChannelGroup<>(ChannelGroup.SlowPolicy.close());
        Host server = sim.host("server");
        listen(server, WebSocketSettings.DEFAULT.withCompression(true), new Party() {
            @Override
            public void onOpen(Channel<Message> member) {
                room.add(member);
            }
        });
        List<Party> clients = List.of(new Party(), new Party(), new Party());
        for (int i = 0; i < clients.size(); i++) {
            connect(sim.host("client" + i), WebSocketSettings.DEFAULT.withCompression(i > 0), clients.get(i));
        }
        sim.runUntil("all to join", () -> room.size() == clients.size());
        Message news = Message.text("news ".repeat(1000));

        assertThat(room.broadcast(news).get()).isEqualTo(clients.size());
        server.group().close();

        for (Party client : clients) {
            sim.runUntil("a client to close", () -> client.closed);
            assertThat(client.received).containsExactly(news);
            assertThat(client.cause).isNull();
            assertThat(WebSocket.of(client.channel).peerStatus()).isEqualTo(CloseStatus.of(CloseStatus.GOING_AWAY));
        }
    }
}
