package io.gyre.examples.restart;

import static io.gyre.transport.TransportOptions.PASS_DESCRIPTORS;

import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Service;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.Promise;
import io.gyre.transport.AbstractUnixAddress;
import io.gyre.transport.Descriptor;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * Answers each line with its process id. Start it again on the same port, and the new process takes over: the listening
 * socket is never closed, so no connection is refused, and the old process finishes those that it has.
 *
 * <p>The two talk over a Unix domain socket, whose listener is passed on too:
 *
 * <pre>
 * new: LISTENERS?
 * old: LISTENERS     with both descriptors attached
 * new: ACCEPTING     only now does the old one stop, so a successor that dies early costs nothing
 * </pre>
 */
public final class RestartServer {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private record Listeners(Server service, Server control) {
        void close() {
            service.close();
            control.close();
        }
    }

    private final EventLoopGroup group;
    private final Promise<Listeners> listening;

    private RestartServer(EventLoopGroup group) {
        this.group = group;
        listening = group.next().newPromise();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Service service = Service.parse(args, 7272);
        try (var group = EventLoopGroup.builder().build()) {
            if (!List.of("io_uring", "epoll").contains(group.transport().name())) {
                throw new IOException("it needs io_uring or epoll, and has " + group.transport());
            }
            Listeners listeners = new RestartServer(group).start(service.port());
            Server server = listeners.service;
            System.out.printf(
                    "restart listening on 127.0.0.1:%d (%s), for %d s%n",
                    server.port(), group.transport(), service.seconds());
            var _ = group.schedule(listeners::close, Duration.ofSeconds(service.seconds()));
            server.closeFuture().sync();
            // Closing the group now would cut off a client that has connected and not yet asked.
            Instant deadline = Instant.now().plus(PATIENCE);
            while (server.connections() > 0 && Instant.now().isBefore(deadline)) {
                Thread.sleep(50);
            }
        }
    }

    private Listeners start(int port) throws IOException, InterruptedException {
        Promise<List<Descriptor>> offered = group.next().newPromise();
        Channel<String> predecessor;
        try {
            predecessor = new Bootstrap()
                    .group(group)
                    .option(PASS_DESCRIPTORS, true)
                    .pipeline(pipeline -> pipeline.add(Codecs.lines()).handle(new Asking(offered)))
                    .connect(controlAddress(port))
                    .sync();
        } catch (ConnectException nobodyThere) {
            Server service = service().bind("127.0.0.1", port).sync();
            return listenOn(
                    service, control().bind(controlAddress(service.port())).sync());
        }
        List<Descriptor> both = offered.sync();
        try (Descriptor service = both.get(0);
                Descriptor control = both.get(1)) {
            Listeners listeners = listenOn(
                    service().adopt(service).sync(), control().adopt(control).sync());
            predecessor.write("ACCEPTING");
            predecessor.close();
            return listeners;
        }
    }

    private Listeners listenOn(Server service, Server control) {
        var listeners = new Listeners(service, control);
        listening.succeed(listeners);
        return listeners;
    }

    private static AbstractUnixAddress controlAddress(int port) {
        return AbstractUnixAddress.of("gyre-restart-" + port);
    }

    private ServerBootstrap service() {
        long pid = ProcessHandle.current().pid();
        return new ServerBootstrap()
                .group(group)
                .childPipeline(pipeline ->
                        pipeline.add(Codecs.lines()).handle((channel, line) -> channel.write(pid + " " + line)));
    }

    private ServerBootstrap control() {
        return new ServerBootstrap()
                .group(group)
                .childOption(PASS_DESCRIPTORS, true)
                .childPipeline(
                        pipeline -> pipeline.add(Codecs.lines()).handle(Channels.offload(this::answerSuccessor)));
    }

    /** Runs off the loop, so it may wait. */
    private void answerSuccessor(Channel<String> successor, String line) throws IOException, InterruptedException {
        successor.loop().submit(() -> requireSameUser(successor)).sync();
        Listeners listeners = listening.sync();
        switch (line) {
            case "LISTENERS?" -> {
                attach(listeners.service, successor);
                attach(listeners.control, successor);
                successor.write("LISTENERS");
            }
            case "ACCEPTING" -> listeners.close();
            default -> throw new IOException("a successor sent an unknown line");
        }
    }

    private static void attach(Server server, Channel<String> to) throws IOException, InterruptedException {
        try (Descriptor listener = server.descriptor().sync()) {
            to.loop()
                    .submit(() -> {
                        to.attachDescriptor(listener);
                        return to;
                    })
                    .sync();
        }
    }

    /** An abstract address has no permissions, so anybody on this host could be at the other end. */
    private static String requireSameUser(Channel<String> channel) throws IOException {
        String user =
                channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user().getName();
        if (!user.equals(System.getProperty("user.name"))) {
            throw new IOException("the other process belongs to " + user);
        }
        return user;
    }

    /** The new process's side. */
    private record Asking(Promise<List<Descriptor>> offered) implements Handler<String, String> {
        @Override
        public void onOpen(Channel<String> predecessor) throws IOException {
            requireSameUser(predecessor);
            predecessor.setTimeout(Timeout.READ, PATIENCE);
            predecessor.write("LISTENERS?");
        }

        @Override
        public void onMessage(Channel<String> predecessor, String line) throws IOException {
            offered.succeed(List.of(take(predecessor), take(predecessor)));
        }

        private static Descriptor take(Channel<String> predecessor) throws IOException {
            Descriptor listener = predecessor.takeDescriptor();
            if (listener == null) {
                throw new IOException("the running server sent too few listeners");
            }
            return listener;
        }

        @Override
        public void onClose(Channel<String> predecessor, @Nullable Throwable cause) {
            offered.fail(cause != null ? cause : new IOException("the running server sent no listeners"));
        }
    }
}
