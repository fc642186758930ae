package io.gyre.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.UnixOperatingSystemMXBean;
import io.gyre.bench.server.SelfSigned;
import io.gyre.bench.server.Tether;
import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Initializer;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopStats;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ForkJoinWorkerThread;

/**
 * Echoes frames, with every limit on size at its default. Arguments: {@code TRANSPORT KEY_STORE TLS_ENGINE
 * MOVES_A_SECOND}.
 */
public final class SoakServer {
    /** Several, because Linux is slow to find a local port once 14,000 lead to one address. */
    static final int PLAIN_PORTS = 4;

    /** For a stalled reader and for a handshake. Long enough that a busy machine does not trip it for good clients. */
    static final Duration TIMEOUT = Duration.ofSeconds(20);

    /** Small, so that what a reader leaves waits in Gyre and not in the kernel. */
    static final int SOCKET_BUFFER_BYTES = 64 * 1024;

    static final int COMPUTE_THREADS = 2;

    private SoakServer() {}

    /** Announces the plain ports, the TLS port, and one that answers each connection with the figures. */
    public static void main(String[] args) throws IOException, InterruptedException {
        var loops = EventLoopGroup.builder().transport(Transport.named(args[0]));
        var boss = loops.threads(1).build();
        var workers = loops.threads(2).computeThreads(COMPUTE_THREADS).build();
        var tls = SelfSigned.gyre(Path.of(args[1]), args[2])
                .handshakeTimeout(TIMEOUT)
                .build();
        int moves = Integer.parseInt(args[3]);
        Tether.countMovesIn(workers);
        var server = new ServerBootstrap()
                .group(boss, workers)
                .childMovable(moves > 0)
                .childOption(StandardSocketOptions.SO_SNDBUF, SOCKET_BUFFER_BYTES)
                .childOption(StandardSocketOptions.SO_RCVBUF, SOCKET_BUFFER_BYTES);
        for (int i = 0; i < PLAIN_PORTS / 2; i++) {
            listen(server, p -> p.add(Codecs.lengthPrefixed(4)).handle(new Echo<>(moves)));
            listen(server, p -> p.add(Codecs.lentLengthPrefixed(4)).handle(new Echo<>(moves)));
        }
        listen(server, p -> p.add(tls.newStage()).add(Codecs.lengthPrefixed(4)).handle(new Echo<>(moves)));

        // On the JDK's sockets, so that asking changes nothing in the loops.
        try (var gauges = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            System.out.println(Tether.ANSWER + gauges.getLocalPort());
            while (true) {
                try (Socket asker = gauges.accept()) {
                    asker.getOutputStream()
                            .write(figures(List.of(boss, workers)).getBytes(UTF_8));
                }
            }
        }
    }

    private static <W> void listen(ServerBootstrap server, Initializer<Buffer, Buffer, W> pipeline)
            throws IOException, InterruptedException {
        System.out.println(Tether.ANSWER
                + server.childPipeline(pipeline).bind("127.0.0.1", 0).sync().port());
    }

    /** Lines of {@code GAUGE VALUE}, for the reader to add up. */
    private static String figures(List<EventLoopGroup> groups) {
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        // The carriers of virtual threads come and go as the JDK sees fit.
        List<Thread> threads = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !(thread instanceof ForkJoinWorkerThread))
                .toList();
        long computing = threads.stream()
                .filter(thread -> thread.getName().endsWith("-compute"))
                .count();
        var lines = new StringBuilder();
        lines.append(Gauge.DESCRIPTORS.line(system.getOpenFileDescriptorCount()));
        lines.append(Gauge.THREADS.line(threads.size() - computing));
        lines.append(Gauge.COMPUTE_THREADS.line(computing));
        for (EventLoopGroup group : groups) {
            for (EventLoop loop : group) {
                LoopStats stats = loop.stats();
                lines.append(Gauge.CHANNELS.line(stats.channels()));
                lines.append(Gauge.TIMERS.line(stats.pendingTimers()));
                lines.append(Gauge.POOLED_BYTES.line(stats.usedBytes() + stats.cachedBytes()));
            }
        }
        return lines.toString();
    }

    private record Echo<M>(int movesASecond) implements Handler<M, M> {
        @Override
        public void onOpen(Channel<M> channel) {
            channel.setTimeout(Timeout.WRITE, TIMEOUT);
            if (movesASecond > 0) {
                moveLater(channel);
            }
        }

        /** The timer goes with the channel, and ends with it. */
        private void moveLater(Channel<M> channel) {
            Runnable move = () -> {
                for (EventLoop loop : channel.loop().parent()) {
                    if (loop != channel.loop()) {
                        var _ = channel.moveTo(loop);
                    }
                }
                moveLater(channel);
            };
            var _ = channel.schedule(move, Duration.ofSeconds(1).dividedBy(movesASecond));
        }

        @Override
        public boolean canMove(Channel<M> channel) {
            return true;
        }

        @Override
        public void onMessage(Channel<M> channel, M frame) {
            channel.write(frame);
        }

        /** Oversized frames are expected, and would crowd out of the log whatever is not. */
        @Override
        public void onError(Channel<M> channel, Throwable error) throws Exception {
            if (!(error instanceof LimitExceededException)) {
                Handler.super.onError(channel, error);
            }
        }
    }
}
