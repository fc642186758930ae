package io.gyre.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttPublishVariableHeader;
import io.netty.handler.codec.mqtt.MqttQoS;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Netty's MQTT codec in Gyre's pipeline, against Mosquitto's clients and in the simulator. */
class MqttTest {
    private final List<Process> processes = new ArrayList<>();

    @AfterEach
    void endProcesses() {
        processes.forEach(Process::destroyForcibly);
    }

    private Process start(String program, Server server, String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(program, "-h", "127.0.0.1", "-p", "" + server.port(), "-t", "t"));
        command.addAll(List.of(arguments));
        try {
            processes.add(new ProcessBuilder(command).redirectErrorStream(true).start());
        } catch (IOException e) {
            assumeTrue(Boolean.getBoolean("gyre.test.requireTools"), program + " is not installed");
            throw e;
        }
        return processes.getLast();
    }

    @Test
    void mosquittosClientsOfTwoVersionsGetOnePublication(@TempDir Path directory) throws Exception {
        byte[] payload = Rig.randomBytes(300_000);
        Path file = Files.write(directory.resolve("payload"), payload);
        var broker = new Broker();
        try (var group = EventLoopGroup.of(2)) {
            Server server = new ServerBootstrap()
                    .group(group)
                    .childPipeline(broker::serve)
                    .bind(Rig.ANY_PORT)
                    .sync();
            List<Process> subscribers = List.of(
                    start("mosquitto_sub", server, "-V", "311", "-C", "1", "-N", "-W", "60"),
                    start("mosquitto_sub", server, "-V", "5", "-C", "1", "-N", "-W", "60"));
            Rig.await(() -> broker.subscribers.size() == 2);
            assertThat(start("mosquitto_pub", server, "-f", file.toString()).waitFor())
                    .isZero();
            for (Process subscriber : subscribers) {
                assertThat(subscriber.getInputStream().readAllBytes()).isEqualTo(payload);
            }
        }
    }

    @SimulationTest(seeds = 20)
    void publicationsOutlastAPartitionAndKeepTheirOrder(Simulation sim) throws Exception {
        relay(sim);
    }

    @Test
    void aSeedReplaysExactly() {
        assertThat(Simulation.run(7, MqttTest::relay).fingerprint())
                .isEqualTo(Simulation.run(7, MqttTest::relay).fingerprint());
    }

    private static void relay(Simulation sim) throws Exception {
        sim.failOnExceptions();
        var broker = new Broker();
        Host hub = sim.host("hub");
        hub.boot(group -> new ServerBootstrap()
                .group(group)
                .childPipeline(broker::serve)
                .bind(1883)
                .sync());

        Host app = sim.host("app");
        List<List<MqttPublishMessage>> inboxes = List.of(new ArrayList<>(), new ArrayList<>());
        for (var inbox : inboxes) {
            connect(app, inbox)
                    .write(MqttMessageBuilders.subscribe()
                            .messageId(1)
                            .addSubscription(MqttQoS.AT_MOST_ONCE, "t")
                            .build());
        }
        sim.runUntil("the subscriptions", () -> broker.subscribers.size() == inboxes.size());

        Channel<MqttMessage> sensor = connect(sim.host("sensor"), new ArrayList<>());
        sim.partition(app, hub);
        sim.schedule(() -> sim.heal(app, hub), Duration.ofMinutes(1));
        List<Bytes> sent = new ArrayList<>();
        for (int i = 0; i < 30; i++) {
            byte[] payload =
                    Rig.randomBytes(sim.random().nextInt(1 << sim.random().nextInt(15)));
            sent.add(Bytes.copyOf(payload));
            sensor.write(publication(payload));
        }
        for (var inbox : inboxes) {
            sim.runUntil("every publication", () -> inbox.size() == sent.size());
            // Only now are the payloads read, long after their callbacks have returned.
            assertThat(inbox)
                    .map(message -> Bytes.copyOf(message.payload().nioBuffer()))
                    .isEqualTo(sent);
        }
    }

    static MqttPublishMessage publication(byte[] payload) {
        return new MqttPublishMessage(
                new MqttFixedHeader(MqttMessageType.PUBLISH, false, MqttQoS.AT_MOST_ONCE, false, 0),
                new MqttPublishVariableHeader("t", 0),
                Unpooled.wrappedBuffer(payload));
    }

    private static Channel<MqttMessage> connect(Host host, List<MqttPublishMessage> inbox) throws Exception {
        Channel<MqttMessage> channel = new Bootstrap()
                .group(host.group())
                .pipeline(pipeline -> Broker.mqtt(pipeline).handle((_, message) -> {
                    if (message instanceof MqttPublishMessage publication) {
                        inbox.add(publication);
                    }
                }))
                .connect("hub", 1883)
                .sync();
        channel.write(MqttMessageBuilders.connect().clientId(host.name()).build());
        return channel;
    }
}
