package io.gyre.bench.client;

import io.gyre.bench.server.Tether;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A JVM in which many callers share one Redis client, each with one GET in flight. The harness connects to it and sends
 * a time in milliseconds, and it answers with the number of calls that it then made. Arguments:
 * {@code gyre|lettuce|untimed TRANSPORT listeners|threads REDIS_PORT}.
 */
public final class Callers {
    /** How many callers there are. */
    public static final int COUNT = 64;

    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** A client. */
    interface Keys {
        Key set(String name, String text) throws Exception;
    }

    private final List<Key> keys = new ArrayList<>();
    private final boolean threads;
    private volatile boolean running;

    private Callers(Keys client, boolean threads) throws Exception {
        this.threads = threads;
        for (int i = 0; i < COUNT; i++) {
            keys.add(client.set("key:" + i, "%032d".formatted(i)));
        }
    }

    public static void main(String[] args) throws Exception {
        int port = Integer.parseInt(args[3]);
        Keys client = switch (args[0]) {
            case "gyre" -> new GyreKeys(args[1], port, TIMEOUT);
            case "lettuce" -> new LettuceKeys(args[1], port, TIMEOUT);
            case "untimed" -> new LettuceKeys(args[1], port, null);
            default -> throw new IllegalArgumentException("no client is named " + args[0]);
        };
        var callers = new Callers(client, args[2].equals("threads"));
        try (var control = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
            Tether.announce(control.getLocalPort());
            while (true) {
                try (Socket harness = control.accept()) {
                    var length = Duration.ofMillis(new DataInputStream(harness.getInputStream()).readLong());
                    new DataOutputStream(harness.getOutputStream()).writeLong(callers.callFor(length));
                }
            }
        }
    }

    private long callFor(Duration length) throws InterruptedException, ExecutionException {
        running = true;
        List<Caller> callers = keys.stream().map(Caller::new).toList();
        for (Caller caller : callers) {
            if (threads) {
                Thread.startVirtualThread(caller::callAndWait);
            } else {
                caller.key.get(caller);
            }
        }
        Thread.sleep(length);
        running = false;
        long calls = 0;
        for (Caller caller : callers) {
            calls += caller.total.get();
        }
        return calls;
    }

    /** Makes its next call when the last has its reply. */
    private final class Caller implements BiConsumer<Boolean, @Nullable Throwable> {
        private final Key key;
        private final CompletableFuture<Long> total = new CompletableFuture<>();
        private long calls;

        Caller(Key key) {
            this.key = key;
        }

        @Override
        public void accept(Boolean right, @Nullable Throwable cause) {
            if (countAndGoOn(right, cause)) {
                key.get(this);
            }
        }

        void callAndWait() {
            try {
                boolean more = true;
                while (more) {
                    more = countAndGoOn(key.getAndWait(), null);
                }
            } catch (Exception e) {
                total.completeExceptionally(e);
            }
        }

        private boolean countAndGoOn(boolean right, @Nullable Throwable cause) {
            if (!right) {
                total.completeExceptionally(cause != null ? cause : new IOException("a reply was wrong"));
                return false;
            }
            calls++;
            if (!running) {
                total.complete(calls);
                return false;
            }
            return true;
        }
    }
}
