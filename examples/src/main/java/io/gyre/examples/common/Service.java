package io.gyre.examples.common;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Initializer;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;

/** An example server's command line: where on loopback it listens, and for how long. */
public record Service(int port, int seconds) {
    public static final String ARGUMENTS = "[--port P] [--seconds S]";

    private static final String HOST = "127.0.0.1";
    private static final int MAX_PORT = 65_535;
    private static final int DEFAULT_SECONDS = 600;

    public static Service parse(String[] args, int defaultPort) {
        int port = defaultPort;
        int seconds = DEFAULT_SECONDS;
        for (int i = 0; i < args.length; i += 2) {
            switch (args[i]) {
                case "--port" -> port = number(args, i, MAX_PORT);
                case "--seconds" -> seconds = number(args, i, Integer.MAX_VALUE);
                default -> throw new IllegalArgumentException("cannot use the argument " + args[i]);
            }
        }
        return new Service(port, seconds);
    }

    private static int number(String[] args, int option, int max) {
        String text = option + 1 < args.length ? args[option + 1] : "nothing";
        if (!text.matches("[0-9]{1,10}") || Long.parseLong(text) > max) {
            throw new IllegalArgumentException(args[option] + " takes a number from 0 to " + max + ", not " + text);
        }
        return Integer.parseInt(text);
    }

    /** Serves until the time is up or the process is told to end, and shuts down gracefully either way. */
    public <W> void run(String name, Initializer<Buffer, Buffer, W> pipeline) throws IOException, InterruptedException {
        runOnGroup(name, _ -> pipeline);
    }

    /** Like {@link #run}, for a server that needs its group, as one with a client does. */
    public <W> void runOnGroup(String name, Function<EventLoopGroup, Initializer<Buffer, Buffer, W>> pipeline)
            throws IOException, InterruptedException {
        try (var group = EventLoopGroup.builder().build()) {
            Server server = new ServerBootstrap()
                    .group(group)
                    .childPipeline(pipeline.apply(group))
                    .bind(HOST, port)
                    .sync();
            Runtime.getRuntime().addShutdownHook(new Thread(group::close));
            System.out.printf(
                    "%s listening on %s:%d (%s), for %d s%n", name, HOST, server.port(), group.transport(), seconds);
            var _ = group.schedule(server::close, Duration.ofSeconds(seconds));
            server.closeFuture().sync();
        }
    }
}
