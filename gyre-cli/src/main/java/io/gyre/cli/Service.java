package io.gyre.cli;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Initializer;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;

/** What the serving commands share: their loops, the line that says they are ready, and a graceful end. */
final class Service {
    static final Option TRANSPORT =
            new Option("--transport", "auto|nio|epoll|io_uring|kqueue", "auto", "the system calls to use");
    static final Option THREADS = new Option(
            "--threads",
            "N",
            null,
            "the loops that serve connections; a single one also accepts (default: twice the processors)");
    static final Option MAX_CONNECTIONS = new Option(
            "--max-connections", "N", null, "the most clients at once; more wait to be accepted (default: no limit)");
    static final Option STATS = new Option("--stats", null, null, "show what each loop is doing, every second");

    private static final int MOST_THREADS = 1024;

    private final EventLoopGroup.Builder workerSettings = EventLoopGroup.builder();
    private final ServerBootstrap bootstrap = new ServerBootstrap();
    private final Transport transport;
    private final boolean stats;

    Service(Arguments arguments) throws UsageException {
        if (arguments.has(THREADS)) {
            workerSettings.threads(arguments.number(THREADS, 1, MOST_THREADS));
        }
        if (arguments.has(MAX_CONNECTIONS)) {
            bootstrap.maxConnections(arguments.number(MAX_CONNECTIONS, 1, Integer.MAX_VALUE));
        }
        stats = arguments.has(STATS);
        try {
            transport = Transport.named(arguments.text(TRANSPORT));
        } catch (IllegalArgumentException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    /** Serves until the JVM is told to end. The description goes into the line that says it is ready. */
    <W> void run(String description, InetSocketAddress address, Initializer<Buffer, Buffer, W> pipeline)
            throws IOException, InterruptedException {
        var bossSettings = EventLoopGroup.builder().name("gyre-boss").threads(1);
        try (var groups = Groups.build(bossSettings, workerSettings.name("gyre"), transport)) {
            EventLoopGroup workers = groups.workers();
            Runtime.getRuntime().addShutdownHook(new Shutdown(groups));
            Server server = bootstrap
                    .group(groups.boss(), workers)
                    .childPipeline(pipeline)
                    .bind(address)
                    .sync();
            // A first + on strings would have the JVM generate classes, while the first client waits for its core.
            System.out.println(String.join(
                    "",
                    description,
                    " listening on ",
                    show((InetSocketAddress) server.localAddress()),
                    " (",
                    workers.transport().toString(),
                    ", ",
                    Integer.toString(workers.size()),
                    workers.size() == 1 ? " loop)" : " loops)"));
            if (stats) {
                new Stats(workers).showUntil(server.closeFuture());
            }
            server.closeFuture().sync();
        }
    }

    static String show(InetSocketAddress address) {
        String host = address.isUnresolved()
                ? address.getHostString()
                : address.getAddress().getHostAddress();
        return String.join(":", host.contains(":") ? "[" + host + "]" : host, Integer.toString(address.getPort()));
    }

    /** Keeps the JVM, after SIGTERM or Ctrl-C, until what was written has been delivered. */
    private static final class Shutdown extends Thread {
        private final Groups groups;

        Shutdown(Groups groups) {
            super("gyre-shutdown");
            this.groups = groups;
        }

        @Override
        public void run() {
            groups.close();
        }
    }
}
