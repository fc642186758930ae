package io.gyre.bench.server;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Initializer;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.UdpBootstrap;
import io.gyre.channel.UdpChannel;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.WaitStrategy;
import io.gyre.transport.Transport;
import io.gyre.transport.TransportOptions;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.stream.StreamSupport;

/** The Gyre servers that {@code gyre echo} does not cover. Arguments: {@code TRANSPORT KIND [DETAIL...]}. */
public final class GyreServer {
    /** Enough that no datagram of a workload is dropped, though they wait one by one. */
    static final int UDP_RECEIVE_BUFFER = 1 << 20;

    private GyreServer() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        EventLoopGroup.Builder loops = oneLoop(args[0]);
        if (args[1].equals("udp")) {
            echoDatagrams(loops.build());
            return;
        }
        Server server = switch (args[1]) {
            case "wait" -> serve(loops.waitStrategy(strategy(args[2])).build(), "raw");
            case "pair" -> serve(loops.threads(2).build(), args[2]);
            case "uncoalesced" -> serve(loops.coalesceReads(Duration.ZERO).build(), "raw");
            case "two" -> TwoLoops.serve(args[0], args[2], args[3]);
            default -> serve(loops.build(), args[1]);
        };
        Tether.announce(server.port());
        server.closeFuture().sync();
    }

    private static void echoDatagrams(EventLoopGroup group) throws IOException, InterruptedException {
        var bootstrap = new UdpBootstrap()
                .group(group)
                .option(StandardSocketOptions.SO_RCVBUF, UDP_RECEIVE_BUFFER)
                .handler((channel, datagram) -> channel.reply(datagram, datagram.payload()));
        if (!group.transport().name().equals("nio")) {
            bootstrap.option(TransportOptions.UDP_GSO, true).option(TransportOptions.UDP_GRO, true);
        }
        UdpChannel channel = bootstrap.bind("127.0.0.1", 0).sync();
        Tether.announce(channel.localAddress().getPort());
        channel.closeFuture().sync();
    }

    public static EventLoopGroup.Builder oneLoop(String transport) {
        return EventLoopGroup.builder().threads(1).transport(Transport.named(transport));
    }

    public static Server serve(EventLoopGroup group, String name) throws IOException, InterruptedException {
        return switch (name) {
            case "raw" -> bind(group, pipeline -> pipeline.handle(Channel::write));
            case "frames" ->
                bind(
                        group,
                        pipeline -> pipeline.add(Codecs.lentLengthPrefixed(4)).handle(Channel::write));
            case "frames-kept" ->
                bind(group, pipeline -> pipeline.add(Codecs.lengthPrefixed(4)).handle(Channel::write));
            case "lines" -> bind(group, pipeline -> pipeline.add(Codecs.lines()).handle(Channel::write));
            case "crossing" ->
                bind(group, pipeline -> {
                    Executor other = otherLoop(group, pipeline.loop());
                    return pipeline.add(Codecs.lines())
                            .handle((channel, line) -> other.execute(() -> channel.write(line)));
                });
            case "stages" -> bind(group, GyreStages::build);
            case "orders" -> bind(group, Orders::build);
            default -> throw new IllegalArgumentException("no pipeline is named " + name);
        };
    }

    static Executor otherLoop(Iterable<? extends Executor> loops, Executor own) {
        return StreamSupport.stream(loops.spliterator(), false)
                .filter(loop -> loop != own)
                .findFirst()
                .orElseThrow();
    }

    private static WaitStrategy strategy(String name) {
        return switch (name) {
            case "spin" -> WaitStrategy.spin();
            case "spinThenBlock" -> WaitStrategy.spinThenBlock(Duration.ofNanos(100_000));
            default -> WaitStrategy.block();
        };
    }

    private static <W> Server bind(EventLoopGroup group, Initializer<Buffer, Buffer, W> pipeline)
            throws IOException, InterruptedException {
        return new ServerBootstrap()
                .group(group)
                .childPipeline(pipeline)
                .bind("127.0.0.1", 0)
                .sync();
    }
}
