package io.gyre.sim;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.util.ArrayList;
import java.util.List;

/** A handler that keeps the lines that it gets, and the servers and clients that most tests need. */
final class Lines implements Handler<String, String> {
    static final int PORT = 7;

    final List<String> received = new ArrayList<>();
    Channel<String> channel;
    Throwable cause;
    boolean closed;

    static Server serve(EventLoopGroup group, Handler<String, String> handler) throws Exception {
        return new ServerBootstrap()
                .group(group)
                .childPipeline(pipeline -> pipeline.add(Codecs.lines()).handle(handler))
                .bind(PORT)
                .sync();
    }

    static Server echo(EventLoopGroup group) throws Exception {
        return serve(group, Channel::write);
    }

    LoopFuture<Channel<String>> connect(Host from, String to) {
        return connect(new Bootstrap().group(from.group()), to);
    }

    LoopFuture<Channel<String>> connect(Bootstrap bootstrap, String to) {
        return bootstrap
                .pipeline(pipeline -> pipeline.add(Codecs.lines()).handle(this))
                .connect(to, PORT);
    }

    void await(Simulation simulation, int lines) {
        simulation.runUntil(lines + " lines", () -> received.size() >= lines);
    }

    Throwable awaitClose(Simulation simulation) {
        simulation.runUntil("the close", () -> closed);
        return cause;
    }

    @Override
    public void onOpen(Channel<String> opened) {
        channel = opened;
    }

    @Override
    public void onMessage(Channel<String> from, String line) {
        received.add(line);
    }

    @Override
    public void onClose(Channel<String> from, Throwable why) {
        closed = true;
        cause = why;
    }
}
