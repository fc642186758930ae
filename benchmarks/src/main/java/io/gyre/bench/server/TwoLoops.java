package io.gyre.bench.server;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.Chooser;
import io.gyre.loop.EventLoopGroup;
import java.io.IOException;

/** A Gyre server with a boss and two workers. */
final class TwoLoops {
    private TwoLoops() {}

    /**
     * Starts it.
     *
     * @param policy {@code roundRobin}, {@code leastLoaded}, or {@code rebalance}, which begins as round robin
     * @param pipeline {@code orders} or {@code raw}
     */
    static Server serve(String transport, String policy, String pipeline) throws IOException, InterruptedException {
        boolean moves = policy.equals("rebalance");
        EventLoopGroup workers = GyreServer.oneLoop(transport)
                .threads(2)
                .chooser(policy.equals("leastLoaded") ? Chooser.leastLoaded() : Chooser.roundRobin())
                .rebalance(moves)
                .build();
        Tether.countMovesIn(workers);
        var server = new ServerBootstrap()
                .group(GyreServer.oneLoop(transport).build(), workers)
                .childMovable(moves);
        if (pipeline.equals("orders")) {
            Handler<String, String> orders = movableIf(moves, Orders::carryOut);
            server.childPipeline(stages -> stages.add(Codecs.lines()).handle(orders));
        } else {
            Handler<Buffer, Buffer> echo = movableIf(moves, Channel::write);
            server.childPipeline(stages -> stages.handle(echo));
        }
        return server.bind("127.0.0.1", 0).sync();
    }

    private static <M> Handler<M, M> movableIf(boolean moves, Handler<M, M> handler) {
        return moves ? Channels.movable(handler) : handler;
    }
}
