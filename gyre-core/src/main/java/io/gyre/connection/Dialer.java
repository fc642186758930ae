package io.gyre.connection;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.SpliceTarget;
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
public final class Dialer extends LoopMember {
    private static final long HEAD_START_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** What every attempt shares. */
    public record Settings(SocketSettings options, @Nullable SocketAddress local, Duration timeout) {}

    /** Takes the socket that won. */
    public interface Owner {
        /** Makes a connection of it, completes the promise, and returns who is to get the socket's events. */
        Connection adopt(StreamSocket socket, SocketAddress local, SocketAddress remote);
    }

    private enum Phase {
        RACING,

        /** The deadline has passed, and each socket gets one last look. */
        LOOKING,

        /** There is an outcome, and the sockets that lost are closing. */
        OVER,

        LEFT
    }

    private final LoopCore core;
    private final Settings settings;
    private final Owner owner;
    private final SocketAddress target;
    private final Promise<?> connected;
    private final ArrayDeque<SocketAddress> untried = new ArrayDeque<>(2);
    private final List<Attempt> attempts = new ArrayList<>(2);
    private @Nullable LoopFuture<?> resolving;
    private @Nullable Throwable firstError;
    private volatile Phase phase = Phase.RACING;

    private final Timer deadline = new Timer() {
        @Override
        protected void expire() {
            guard(Dialer.this::lookOnceMore);
        }
    };
    private final Timer headStart = new Timer() {
        @Override
        protected void expire() {
            guard(Dialer.this::tryNext);
        }
    };

    /**
     * Prepares to connect.
     *
     * @param connected fails if no socket connects; once it is complete, for whatever reason, the race is over
     */
    public Dialer(LoopCore core, Settings settings, SocketAddress target, Promise<?> connected, Owner owner) {
        this.core = core;
        this.settings = settings;
        this.target = target;
        this.connected = connected;
        this.owner = owner;
    }

    /** On the loop. */
    public void start() {
        if (!connected.isDone()) {
            guard(this::begin);
        }
    }

    /** Whatever a step throws fails this connect, and nothing else. */
    private void guard(Runnable step) {
        try {
            step.run();
        } catch (Throwable error) {
            fail(error);
        }
    }

    private void begin() {
        core.add(this);
        core.arm(deadline, core.loop().nanoTime() + LoopCore.delayNanos(settings.timeout));
        connected.addListener(_ -> finish());
        if (target instanceof InetSocketAddress inet && inet.isUnresolved()) {
            resolving = core.loop()
                    .resolve(inet.getHostString())
                    .addListener(found -> guard(() -> resolved(found, inet.getPort())));
        } else {
            untried.add(target);
            tryNext();
        }
    }

    private void resolved(LoopFuture<List<InetAddress>> found, int port) {
        if (isOver()) {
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
        if (attempts.stream().allMatch(attempt -> attempt.settled)) {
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
        } catch (Throwable e) {
            attempt.socket.close();
            throw e;
        }
        attempts.add(attempt);
        try {
            attempt.socket.connect(remote);
        } catch (RuntimeException e) {
            attempt.lose();
            throw e;
        }
    }

    /**
     * A connect may have succeeded while this process stood still, so the sockets are asked before the peer is blamed.
     */
    private void lookOnceMore() {
        phase = Phase.LOOKING;
        core.disarm(headStart);
        untried.clear();
        for (Attempt attempt : attempts) {
            if (!attempt.settled) {
                attempt.socket.check();
            }
        }
        timeOutIfSettled();
    }

    private void timeOutIfSettled() {
        if (attempts.stream().allMatch(attempt -> attempt.settled)) {
            fail(new SocketTimeoutException(
                    "connecting to " + target + " took longer than connectTimeout = " + settings.timeout));
        }
    }

    private boolean isOver() {
        return phase.compareTo(Phase.OVER) >= 0;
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
        attempt.winner = owner.adopt(attempt.socket, local, attempt.remote);
        attempt.dialer = null;
        attempts.remove(attempt);
        finish();
        leaveIfDone();
    }

    private void fail(Throwable cause) {
        finish();
        connected.fail(cause);
    }

    private void finish() {
        // After the loop has ended, a listener may come here on any thread.
        if (isOver()) {
            return;
        }
        phase = Phase.OVER;
        core.disarm(deadline);
        core.disarm(headStart);
        if (resolving != null) {
            resolving.cancel(true);
        }
        attempts.forEach(Attempt::lose);
        leaveIfDone();
    }

    private void leaveIfDone() {
        if (phase == Phase.OVER && attempts.isEmpty()) {
            phase = Phase.LEFT;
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
    protected void abandon(Throwable cause) {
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
        private @Nullable Dialer dialer;

        /** Whether it has lost, or had not connected at the last look. */
        private boolean settled;

        Attempt(Dialer dialer, StreamSocket socket, SocketAddress remote) {
            this.dialer = dialer;
            this.socket = socket;
            this.remote = remote;
        }

        void lose() {
            settled = true;
            socket.close();
        }

        @Override
        public void connected() {
            Dialer race = requireNonNull(dialer);
            race.guard(() -> race.connected(this));
        }

        @Override
        public void connectFailed(IOException cause) {
            Dialer race = requireNonNull(dialer);
            race.guard(() -> race.failed(this, cause));
        }

        @Override
        public void checked(@Nullable IOException failure) {
            if (dialer != null) {
                settled = true;
                dialer.guard(dialer::timeOutIfSettled);
            } else {
                requireNonNull(winner).checked(failure);
            }
        }

        @Override
        public void failed(Throwable cause) {
            if (dialer != null) {
                dialer.fail(cause);
            } else {
                requireNonNull(winner).failed(cause);
            }
        }

        @Override
        public void closed() {
            if (dialer == null) {
                requireNonNull(winner).closed();
            } else {
                dialer.attempts.remove(this);
                dialer.leaveIfDone();
            }
        }

        @Override
        public void detached() {
            requireNonNull(winner).detached();
        }

        @Override
        public void received(Segment data) {
            requireNonNull(winner).received(data);
        }

        @Override
        public @Nullable SpliceTarget spliceTarget() {
            return requireNonNull(winner).spliceTarget();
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
