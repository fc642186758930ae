package io.gyre.channel;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.internal.Segment;
import io.gyre.driver.StreamSocket;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.LoopMember;
import io.gyre.loop.internal.Timer;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@code connect}: resolves the name and races its addresses as RFC 8305 describes, under one deadline and
 * one cancel. It stays on its loop until every socket that lost has closed.
 */
final class Dial<O> extends LoopMember {
    private static final long HEAD_START_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    record Settings<O>(
            Initializer<Buffer, Buffer, O> initializer,
            SocketSettings options,
            Limits limits,
            @Nullable SocketAddress local,
            Duration timeout) {}

    private final LoopCore core;
    private final Settings<O> settings;
    private final SocketAddress target;
    private final Promise<Channel<O>> connected;
    private final ArrayDeque<SocketAddress> untried = new ArrayDeque<>(2);
    private final List<Attempt> attempts = new ArrayList<>(2);
    private @Nullable LoopFuture<?> resolving;
    private @Nullable Throwable firstError;
    private boolean over;
    private volatile boolean left;

    private final Timer deadline = new Timer() {
        @Override
        protected void expire() {
            fail(new SocketTimeoutException(
                    "connecting to " + target + " took longer than connectTimeout = " + settings.timeout));
        }
    };
    private final Timer headStart = new Timer() {
        @Override
        protected void expire() {
            tryNext();
        }
    };

    Dial(LoopCore core, Settings<O> settings, SocketAddress target, Promise<Channel<O>> connected) {
        this.core = core;
        this.settings = settings;
        this.target = target;
        this.connected = connected;
    }

    void start() {
        if (connected.isDone()) {
            return;
        }
        core.add(this);
        core.arm(deadline, core.loop().nanoTime() + Durations.nanos(settings.timeout));
        connected.addListener(_ -> finish());
        if (target instanceof InetSocketAddress inet && inet.isUnresolved()) {
            resolving = core.loop().resolve(inet.getHostString()).addListener(found -> resolved(found, inet.getPort()));
        } else {
            untried.add(target);
            tryNext();
        }
    }

    private void resolved(LoopFuture<List<InetAddress>> found, int port) {
        if (left || over) {
            return;
        }
        if (!found.isSuccess()) {
            fail(requireNonNull(found.cause()));
            return;
        }
        // The families take turns, so that one that is broken delays the other by a single head start.
        ArrayDeque<InetAddress> preferred = new ArrayDeque<>();
        ArrayDeque<InetAddress> other = new ArrayDeque<>();
        for (InetAddress address : found.resultNow()) {
            boolean sameFamily = preferred.isEmpty() || preferred.element().getClass() == address.getClass();
            (sameFamily ? preferred : other).add(address);
        }
        while (!preferred.isEmpty() || !other.isEmpty()) {
            for (ArrayDeque<InetAddress> family : List.of(preferred, other)) {
                if (!family.isEmpty()) {
                    untried.add(new InetSocketAddress(family.remove(), port));
                }
            }
        }
        tryNext();
    }

    private void tryNext() {
        while (!untried.isEmpty()) {
            try {
                open(untried.remove());
                core.arm(headStart, core.turnNanos() + HEAD_START_NANOS);
                return;
            } catch (IOException | RuntimeException e) {
                remember(e);
            }
        }
        if (attempts.stream().allMatch(attempt -> attempt.lost)) {
            fail(firstError != null ? firstError : new ConnectException(target + " has no address"));
        }
    }

    private void open(SocketAddress remote) throws IOException {
        ProtocolFamily family = SocketSettings.familyOf(remote);
        Attempt attempt = new Attempt(this, core.network().openStream(family), remote);
        try {
            settings.options.applyToStream(attempt.socket, family);
            if (settings.local != null) {
                attempt.socket.bind(settings.local);
            }
            attempt.socket.attach(core.driver(), attempt);
        } catch (IOException | RuntimeException e) {
            attempt.socket.close();
            throw e;
        }
        attempts.add(attempt);
        attempt.socket.connect(remote);
    }

    private void remember(Throwable error) {
        if (firstError == null) {
            firstError = error;
        } else {
            firstError.addSuppressed(error);
        }
    }

    private void connected(Attempt attempt) {
        if (connected.isDone()) {
            finish();
            return;
        }
        SocketAddress local;
        try {
            local = attempt.socket.localAddress();
        } catch (IOException e) {
            failed(attempt, e);
            return;
        }
        won(attempt, local != null ? local : attempt.remote);
    }

    private void failed(Attempt attempt, IOException cause) {
        remember(cause);
        attempt.lose();
        tryNext();
    }

    private void won(Attempt attempt, SocketAddress local) {
        Connection connection = new Connection(
                core, attempt.socket, new Connection.Ends(local, attempt.remote), settings.limits, false);
        attempt.winner = connection;
        attempt.dial = null;
        attempts.remove(attempt);
        finish();
        try {
            if (!connected.succeed(connection.open(settings.initializer, null))) {
                connection.abort(requireNonNull(connected.cause()));
            }
        } catch (Throwable error) {
            connected.fail(error);
        }
    }

    private void fail(Throwable cause) {
        finish();
        connected.fail(cause);
    }

    private void finish() {
        // After the loop has ended, a listener may come here on any thread.
        if (left || over) {
            return;
        }
        over = true;
        core.disarm(deadline);
        core.disarm(headStart);
        if (resolving != null) {
            resolving.cancel(true);
        }
        attempts.forEach(Attempt::lose);
        leaveIfDone();
    }

    private void leaveIfDone() {
        if (over && attempts.isEmpty() && !left) {
            left = true;
            core.remove(this);
        }
    }

    @Override
    protected void flush() {}

    @Override
    protected void shutdown() {
        fail(new ConnectException("connecting to " + target + " was abandoned, as the group is shutting down"));
    }

    @Override
    protected void abort(Throwable cause) {
        fail(cause);
    }

    @Override
    protected void forceClosed() {
        attempts.clear();
        shutdown();
        leaveIfDone();
    }

    /** One socket in the race. If it wins, it passes its events to the connection from then on. */
    private static final class Attempt implements StreamSocket.Listener {
        private final StreamSocket socket;
        private final SocketAddress remote;
        private @Nullable Connection winner;

        /** Dropped by the winner, which lasts as long as its connection. */
        private @Nullable Dial<?> dial;

        private boolean lost;

        Attempt(Dial<?> dial, StreamSocket socket, SocketAddress remote) {
            this.dial = dial;
            this.socket = socket;
            this.remote = remote;
        }

        void lose() {
            lost = true;
            socket.close();
        }

        @Override
        public void connected() {
            requireNonNull(dial).connected(this);
        }

        @Override
        public void connectFailed(IOException cause) {
            requireNonNull(dial).failed(this, cause);
        }

        @Override
        public void closed() {
            if (dial == null) {
                requireNonNull(winner).closed();
            } else {
                dial.attempts.remove(this);
                dial.leaveIfDone();
            }
        }

        @Override
        public void received(Segment data) {
            requireNonNull(winner).received(data);
        }

        @Override
        public void endOfInput() {
            requireNonNull(winner).endOfInput();
        }

        @Override
        public void receiveFailed(IOException cause) {
            requireNonNull(winner).receiveFailed(cause);
        }

        @Override
        public void sent(long bytes) {
            requireNonNull(winner).sent(bytes);
        }

        @Override
        public void sendFailed(IOException cause) {
            requireNonNull(winner).sendFailed(cause);
        }
    }
}
