package io.gyre.examples.replay;

import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Takes payments: {@code PAY amount [id]}, answered with {@code OK}. A payment with an id is applied only once. */
final class Bank {
    static final int PORT = 7000;

    private final Consumer<String> log;
    private final Set<String> applied = new HashSet<>();
    private int charged;

    Bank(Consumer<String> log) {
        this.log = log;
    }

    LoopFuture<Server> serve(EventLoopGroup group) {
        return new ServerBootstrap()
                .group(group)
                .childPipeline(pipeline -> pipeline.add(Codecs.lines()).handle(this::pay))
                .bind(PORT);
    }

    private synchronized void pay(Channel<String> channel, String request) {
        String[] words = request.split(" ", 3);
        if (words.length < 3 || applied.add(words[2])) {
            charged += Integer.parseInt(words[1]);
            log.accept("applies " + request + ": charged " + charged + " in all");
        } else {
            log.accept("has seen " + request + " before");
        }
        channel.write("OK");
    }

    synchronized int charged() {
        return charged;
    }
}
