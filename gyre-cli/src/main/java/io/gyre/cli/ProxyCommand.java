package io.gyre.cli;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Initializer;
import io.gyre.channel.Pipeline;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** {@code gyre proxy}. */
final class ProxyCommand implements Command {
    private static final Option LISTEN = new Option("--listen", "HOST:PORT", null, "where to listen; required");
    private static final Option TO =
            new Option("--to", "HOST:PORT", null, "where to connect for each client; required");

    @Override
    public String name() {
        return "proxy";
    }

    @Override
    public String summary() {
        return "a TCP proxy with back-pressure and half-close in both directions";
    }

    @Override
    public List<Option> options() {
        return List.of(LISTEN, TO, Service.TRANSPORT, Service.THREADS, Service.MAX_CONNECTIONS, Service.STATS);
    }

    @Override
    public void run(Arguments arguments) throws UsageException, IOException, InterruptedException {
        InetSocketAddress listen = arguments.address(LISTEN, 0);
        InetSocketAddress target = arguments.address(TO, 1);
        if (listen.equals(target)) {
            throw new UsageException("--listen and --to are the same, so the proxy would connect to itself for ever");
        }
        new Service(arguments).run("proxy to " + Service.show(target), listen, new Relay(target));
    }

    /** Parks each client until its connection to the target is made, on the same loop so that nothing is copied. */
    private static final class Relay implements Initializer<Buffer, Buffer, Buffer> {
        private final InetSocketAddress target;

        /** Only a change is printed, so an outage costs two lines however many clients meet it. */
        private final AtomicBoolean failing = new AtomicBoolean();

        Relay(InetSocketAddress target) {
            this.target = target;
        }

        @Override
        public Channel<Buffer> build(Pipeline<Buffer, Buffer> pipeline) throws Exception {
            Channel<Buffer> client = Channels.parked().build(pipeline);
            LoopFuture<Channel<Buffer>> connecting = new Bootstrap()
                    .group(client.loop())
                    .pipeline(Channels.parked())
                    .connect(target);
            client.closeFuture().addListener(_ -> connecting.cancel(false));
            connecting.addListener(connected -> join(client, connected));
            return client;
        }

        private void join(Channel<Buffer> client, LoopFuture<Channel<Buffer>> connected) {
            Throwable failure = connected.cause();
            if (failure == null || wasReset(failure)) {
                if (failing.compareAndSet(true, false)) {
                    Main.complain(Service.show(target) + " is reachable again");
                }
            } else if (client.isOpen() && failing.compareAndSet(false, true)) {
                Main.complain(
                        "resetting clients until " + Service.show(target) + " is reachable: " + failure.getMessage());
            }
            if (failure == null) {
                var _ = Channels.pipe(client, connected.resultNow());
            } else if (client.isOpen()) {
                // A reset, as an orderly end would tell the client that the target had nothing to say.
                client.abort(failure);
            }
        }

        /**
         * Whether one of the target's addresses accepted the connection, and reset it before the loop had looked. The JDK
         * has a type for each way of not getting through but none for a reset, so Gyre reports that with one of its own.
         */
        private static boolean wasReset(Throwable failure) {
            return (failure instanceof SocketException
                            && !failure.getClass().getPackageName().equals("java.net"))
                    || Arrays.stream(failure.getSuppressed()).anyMatch(Relay::wasReset);
        }
    }
}
