package io.gyre.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.ServerBootstrap;
import io.gyre.sim.Host;
import io.gyre.sim.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A simulated server on port 80 of the host "server", whose every byte a test reads and writes itself. */
final class ScriptedServer {
    private final Simulation sim;
    private final List<Peer> peers = new ArrayList<>();
    private int accepted;

    ScriptedServer(Simulation sim) throws Exception {
        this.sim = sim;
        host().boot(group -> new ServerBootstrap()
                .group(group)
                .childPipeline(pipeline -> pipeline.handle(new Peer()))
                .bind(80)
                .sync());
    }

    Host host() {
        return sim.host("server");
    }

    HttpClient.Builder clientBuilder() {
        return HttpClient.builder(sim.host("app").group());
    }

    HttpClient newClient() {
        return clientBuilder().build("http://server");
    }

    /** Waits for the next connection. */
    Peer accept() {
        sim.runUntil("a connection", () -> peers.size() > accepted);
        return peers.get(accepted++);
    }

    int connections() {
        return peers.size();
    }

    /** One connection, as text with one character for each byte. */
    final class Peer implements Handler<Buffer, Buffer> {
        private final StringBuilder unread = new StringBuilder();
        private Channel<Buffer> channel;

        Channel<Buffer> channel() {
            return channel;
        }

        @Override
        public void onOpen(Channel<Buffer> opened) {
            channel = opened;
            peers.add(this);
        }

        @Override
        public void onMessage(Channel<Buffer> unused, Buffer in) {
            unread.append(in.readBytes(in.size()).toString(ISO_8859_1));
        }

        /** Waits for a text, and takes all up to its end. */
        String readThrough(String end) {
            sim.runUntil(end, () -> unread.indexOf(end) >= 0);
            String taken = unread.substring(0, unread.indexOf(end) + end.length());
            unread.delete(0, taken.length());
            return taken;
        }

        String readHead() {
            return readThrough("\r\n\r\n");
        }

        void expectSilenceFor(Duration time) {
            sim.runFor(time);
            assertEquals("", unread.toString());
        }

        Peer send(String text) {
            channel.write(new Buffer().write(Bytes.of(text, ISO_8859_1)));
            return this;
        }

        /** Reads a head, and sends a text. */
        Peer answer(String text) {
            readHead();
            return send(text);
        }

        void close() {
            var _ = channel.close();
        }

        void awaitClose() {
            sim.runUntil("the connection's end", () -> !channel.isOpen());
        }
    }
}
