package io.gyre.examples.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Limits;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Servers;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.sim.Simulation;
import io.gyre.sim.SimulationTest;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ChatServerTest {
    private static final int PORT = 7777;

    private static BufferedReader say(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(UTF_8));
        return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }

    @Test
    void membersHearEachOtherAsPlainText() throws Exception {
        try (var group = EventLoopGroup.of(2)) {
            int port = Servers.start(group, new ChatServer()::serve);
            try (Socket first = Servers.connect(port);
                    Socket second = Servers.connect(port)) {
                BufferedReader listener = say(first, "no spaces\r\nlistener\r\n");
                assertThat(listener.readLine()).isEqualTo("* what is your name?");
                assertThat(listener.readLine()).startsWith("* a name is");
                assertThat(listener.readLine()).isEqualTo("* welcome, listener");
                BufferedReader talker = say(second, "talker\nhéllo\n\na\rb\033[2J\n" + "x".repeat(5000));
                assertThat(listener.readLine()).isEqualTo("talker: héllo");
                assertThat(listener.readLine()).isEqualTo("talker: a b [2J");
                assertThat(talker.lines().skip(2).toList())
                        .singleElement()
                        .asString()
                        .contains("goodbye", "4096");
            }
        }
    }

    private static ChatServer start(Simulation sim, Limits limits) throws Exception {
        sim.failOnExceptions();
        var chat = new ChatServer();
        var server = new ServerBootstrap().group(sim.host("chat").group()).childLimits(limits);
        server.childPipeline(chat::serve).bind(PORT).sync();
        return chat;
    }

    private static LoopFuture<Channel<String>> join(Simulation sim, String name, Consumer<String> heard) {
        return new Bootstrap()
                .group(sim.host("members").group())
                .pipeline(pipeline -> {
                    Channel<String> channel = pipeline.add(Codecs.lines()).handle((_, line) -> heard.accept(line));
                    channel.write(name);
                    return channel;
                })
                .connect("chat", PORT);
    }

    @SimulationTest(seeds = 5)
    void aSilentMemberIsSeenOffThoughOthersTalk(Simulation sim) throws Exception {
        ChatServer chat = start(sim, Limits.DEFAULT);
        List<String> heard = new ArrayList<>();
        Channel<String> silent = join(sim, "silent", heard::add).sync();
        Channel<String> talker = join(sim, "talker", _ -> {}).sync();
        sim.runFor(ChatServer.IDLE.minusSeconds(10));
        talker.write("anybody?");
        sim.runFor(Duration.ofSeconds(5));
        assertThat(silent.isOpen()).isTrue();
        sim.runFor(Duration.ofSeconds(15));
        assertThat(heard).endsWith("talker: anybody?", "* goodbye: you were silent for 5 minutes");
        assertThat(silent.isOpen()).isFalse();
        assertThat(chat.members()).isEqualTo(1);
    }

    @SimulationTest(seeds = 5)
    void aMemberCanListTheRoomAndCloseItsOwnGhosts(Simulation sim) throws Exception {
        ChatServer chat = start(sim, Limits.DEFAULT);
        List<String> heard = new ArrayList<>();
        Channel<String> ghost = join(sim, "ann", _ -> {}).sync();
        Channel<String> other = join(sim, "bob", _ -> {}).sync();
        Channel<String> ann = join(sim, "ann", heard::add).sync();
        sim.runUntil("all have joined", () -> chat.members() == 3);
        ann.write("/ghost");
        ghost.closeFuture().sync();
        sim.runUntil("the ghost has left", () -> chat.members() == 2);
        ann.write("/who");
        sim.runUntil("the list has come", () -> heard.size() == 3);
        assertThat(heard.getLast()).isIn("* here: ann bob", "* here: bob ann");
        assertThat(other.isOpen()).isTrue();
    }

    @Test
    void aMemberWhoStallsInAQuietRoomIsDropped() {
        Simulation.run(1, sim -> {
            sim.faults().none().socketBuffers(256);
            ChatServer chat = start(sim, Limits.DEFAULT);
            Channel<String> stalled = join(sim, "stalled", _ -> {}).sync();
            Channel<String> talker = join(sim, "talker", _ -> {}).sync();
            sim.runUntil("both have joined", () -> chat.members() == 2);
            stalled.pause();
            talker.write("x".repeat(4000));
            sim.runFor(ChatServer.STALL.minusSeconds(5));
            assertThat(chat.members()).isEqualTo(2);
            sim.runFor(ChatServer.STALL);
            assertThat(chat.members()).isEqualTo(1);
        });
    }

    @Test
    void tenThousandHearEveryLineWhileThoseWhoStallAreDropped() {
        int members = 10_000;
        int stalled = members / 100;
        int lines = 8;
        String padding = " " + "x".repeat(200);
        Simulation.run(1, sim -> {
            // Small buffers, so that a few lines are enough to find out who has stalled.
            sim.faults().none().socketBuffers(256);
            ChatServer chat = start(sim, Limits.DEFAULT.withWaterMarks(0, 256));
            int[] heard = new int[members];
            List<LoopFuture<Channel<String>>> joined = new ArrayList<>();
            for (int i = 0; i < members; i++) {
                int member = i;
                joined.add(join(sim, "m" + i, line -> {
                    if (line.equals("talker: " + heard[member] + padding)) {
                        heard[member]++;
                    }
                }));
            }
            Channel<String> talker = join(sim, "talker", _ -> {}).sync();
            sim.runUntil("all have joined", () -> chat.members() == members + 1);
            for (int i = 0; i < members; i += members / stalled) {
                joined.get(i).sync().pause();
            }
            for (int line = 0; line < lines; line++) {
                talker.write(line + padding);
                sim.runFor(Duration.ofMillis(100));
            }
            for (int i = 0; i < members; i++) {
                assertThat(heard[i]).isEqualTo(i % (members / stalled) == 0 ? 0 : lines);
            }
            assertThat(chat.members()).isEqualTo(members + 1 - stalled);
        });
    }
}
