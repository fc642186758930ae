package io.gyre.bench.load;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Datagram;
import io.gyre.channel.UdpBootstrap;
import io.gyre.channel.UdpChannel;
import io.gyre.channel.UdpHandler;
import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.TransportOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The load in which each UDP socket sends its next burst when the last is back. It counts datagrams. The JDK cannot
 * send a burst as one unit, so the client is Gyre's, for every server alike.
 */
public record Bursts(int sockets, int datagrams, int bytes) implements Load {
    @Override
    public void run(InetSocketAddress server, Duration length, Meter meter) throws IOException, InterruptedException {
        try (var group = EventLoopGroup.of(1)) {
            var bootstrap = new UdpBootstrap().group(group);
            if (List.of("io_uring", "epoll").contains(group.transport().name())) {
                bootstrap.option(TransportOptions.UDP_GSO, true).option(TransportOptions.UDP_GRO, true);
            }
            List<Caller> callers = new ArrayList<>();
            for (int i = 0; i < sockets; i++) {
                callers.add(new Caller(bootstrap, server, burst(new Random(i))));
            }
            // Another server has had the core, and this brings the caches back.
            echoFor(callers, length.dividedBy(8));
            meter.start();
            meter.stop(echoFor(callers, length));
        }
    }

    private List<Bytes> burst(Random random) {
        List<Bytes> burst = new ArrayList<>();
        byte[] payload = new byte[bytes];
        while (burst.size() < datagrams) {
            random.nextBytes(payload);
            burst.add(Bytes.copyOf(payload));
        }
        return burst;
    }

    private static long echoFor(List<Caller> callers, Duration length) throws IOException, InterruptedException {
        long end = System.nanoTime() + length.toNanos();
        long echoed = 0;
        try {
            for (var count :
                    callers.stream().map(caller -> caller.echoUntil(end)).toList()) {
                echoed += count.get(length.plus(Patience.LIMIT).toNanos(), TimeUnit.NANOSECONDS);
            }
            return echoed;
        } catch (TimeoutException e) {
            throw new IOException("a datagram was lost", e);
        } catch (ExecutionException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** One socket. Its fields belong to the loop. */
    private static final class Caller implements UdpHandler {
        private final List<Bytes> burst;
        private final UdpChannel channel;
        private CompletableFuture<Long> done = new CompletableFuture<>();
        private long end;
        private long echoed;

        Caller(UdpBootstrap bootstrap, InetSocketAddress server, List<Bytes> burst)
                throws IOException, InterruptedException {
            this.burst = burst;
            channel = bootstrap.handler(this).connect(server).sync();
        }

        CompletableFuture<Long> echoUntil(long endNanos) {
            var count = new CompletableFuture<Long>();
            channel.loop().execute(() -> {
                done = count;
                end = endNanos;
                echoed = 0;
                burst.forEach(channel::send);
            });
            return count;
        }

        @Override
        public void onMessage(UdpChannel from, Datagram datagram) throws IOException {
            if (!datagram.payload().equals(burst.get((int) (echoed++ % burst.size())))) {
                throw new IOException("a datagram came back changed, or out of order");
            }
            if (echoed % burst.size() != 0) {
                return;
            }
            if (System.nanoTime() - end < 0) {
                burst.forEach(channel::send);
            } else {
                done.complete(echoed);
            }
        }

        @Override
        public void onError(UdpChannel from, Throwable error) {
            done.completeExceptionally(error);
        }
    }
}
