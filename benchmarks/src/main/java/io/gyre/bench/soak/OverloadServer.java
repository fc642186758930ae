package io.gyre.bench.soak;

import io.gyre.bench.server.SelfSigned;
import io.gyre.bench.server.Tether;
import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.Initializer;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.internal.LoopCore;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.file.Path;
import java.util.concurrent.atomic.LongAccumulator;

/** A small server for crowds to overload. Arguments: {@code TRANSPORT KEY_STORE TLS_ENGINE}. */
public final class OverloadServer {
    static final String HEAP = "-Xmx32m";
    static final long LIMIT_BYTES = 32 << 20;

    /** The line that the echo port answers with the peaks since the server started. */
    static final String PEAKS = "peaks";

    private final LongAccumulator peakTasks = new LongAccumulator(Math::max, 0);
    private final EventLoopGroup group;

    private OverloadServer(Transport transport) {
        group = EventLoopGroup.builder()
                .transport(transport)
                .threads(2)
                .maxBufferBytes(LIMIT_BYTES)
                .build();
    }

    /** Announces the ports of a line echo, the same over TLS, a feed and a chat room. */
    public static void main(String[] args) throws IOException, InterruptedException {
        var server = new OverloadServer(Transport.named(args[0]));
        var tls = SelfSigned.gyre(Path.of(args[1]), args[2]).build();
        server.listen(p -> p.add(Codecs.lines()).handle(server::echo));
        server.listen(p -> p.add(tls.newStage()).add(Codecs.lines()).handle(server::echo));
        // The feed writes to slow members too, so that nothing but the memory limit stops their queues.
        server.listen(feed(new ChannelGroup<>(Channel::write)));
        server.listen(room(new ChannelGroup<>(ChannelGroup.SlowPolicy.skip())));
        while (true) {
            server.sampleTasks();
            Thread.sleep(1);
        }
    }

    private void echo(Channel<String> channel, String line) {
        channel.write(line.equals(PEAKS) ? peakBytes() + " " + peakTasks.get() : line);
    }

    /** An empty frame joins the feed. Any other goes to the members, and is then answered with an empty one. */
    private static Initializer<Buffer, Buffer, Bytes> feed(ChannelGroup<Bytes> members) {
        Bytes empty = Bytes.of("");
        return pipeline -> pipeline.add(Codecs.lengthPrefixed(4)).handle((channel, frame) -> {
            if (frame.isEmpty()) {
                members.add(channel);
                channel.write(empty);
            } else {
                var _ = members.broadcast(frame).thenRun(() -> channel.write(empty));
            }
        });
    }

    private static Initializer<Buffer, Buffer, String> room(ChannelGroup<String> members) {
        return pipeline -> {
            Channel<String> channel = pipeline.add(Codecs.lines()).handle((_, line) -> {
                var _ = members.broadcast(line);
            });
            members.add(channel);
            return channel;
        };
    }

    private <W> void listen(Initializer<Buffer, Buffer, W> pipeline) throws IOException, InterruptedException {
        var bootstrap = new ServerBootstrap()
                .group(group)
                .childOption(StandardSocketOptions.SO_SNDBUF, SoakServer.SOCKET_BUFFER_BYTES)
                .childPipeline(pipeline);
        System.out.println(Tether.ANSWER + bootstrap.bind("127.0.0.1", 0).sync().port());
    }

    /**
     * The group's own record of what its limit counts. A sum of the loops' statistics would not do: each loop publishes
     * its figure only between turns, so memory that one has freed in a long turn is added to what another took since.
     */
    private long peakBytes() {
        return LoopCore.of(group.iterator().next()).pool().budget().peak();
    }

    private void sampleTasks() {
        long tasks = 0;
        for (EventLoop loop : group) {
            tasks += loop.stats().pendingTasks();
        }
        peakTasks.accumulate(tasks);
    }
}
