package io.gyre.channel;

import io.gyre.loop.Promise;
import io.gyre.loop.internal.LoopCore;
import io.gyre.loop.internal.Timer;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A connection's timeouts and scheduled callbacks, all of which end with it. */
final class Timers {
    private final Connection connection;
    private final LoopCore core;
    private final @Nullable Watch[] watches = new Watch[Timeout.values().length];
    private @Nullable Set<Scheduled> scheduled;

    Timers(Connection connection) {
        this.connection = connection;
        core = connection.core;
    }

    @SuppressWarnings("EnumOrdinal") // An array, as an EnumMap would allocate at each look through it.
    void setTimeout(Timeout timeout, long nanos) {
        Watch old = watches[timeout.ordinal()];
        if (old != null) {
            core.disarm(old);
        }
        watches[timeout.ordinal()] = nanos == 0 || connection.isClosed() ? null : new Watch(timeout, nanos);
        update();
    }

    /** Starts and stops the timeouts, after the connection's state has changed. */
    void update() {
        for (Watch watch : watches) {
            if (watch != null) {
                watch.update();
            }
        }
    }

    void schedule(@Nullable Node node, Node.Action action, long deadline, Promise<@Nullable Void> done) {
        if (connection.isClosed()) {
            done.cancel(false);
            return;
        }
        if (scheduled == null) {
            scheduled = new LinkedHashSet<>(2);
        }
        Set<Scheduled> all = scheduled;
        Scheduled timer = new Scheduled(node, action, done);
        all.add(timer);
        core.arm(timer, deadline);
        done.addListener(_ -> {
            // Once the connection has closed this may be any thread, and there is nothing left to do.
            if (!connection.isClosed() && all.remove(timer)) {
                core.disarm(timer);
            }
        });
    }

    void cancelAll() {
        for (Timeout timeout : Timeout.values()) {
            setTimeout(timeout, 0);
        }
        if (scheduled != null) {
            for (Scheduled timer : scheduled) {
                core.disarm(timer);
                timer.done.cancel(false);
            }
            scheduled = null;
        }
    }

    private final class Scheduled extends Timer {
        private final @Nullable Node node;
        private final Node.Action action;
        private final Promise<@Nullable Void> done;

        Scheduled(@Nullable Node node, Node.Action action, Promise<@Nullable Void> done) {
            this.node = node;
            this.action = action;
            this.done = done;
        }

        @Override
        protected void expire() {
            if (node != null && (node.removed || node.failed)) {
                done.cancel(false);
                return;
            }
            connection.inbound.notice(node, this::run);
            connection.inbound.pump();
        }

        private void run() throws Exception {
            if (done.isDone()) {
                return;
            }
            try {
                action.run();
            } catch (Throwable error) {
                done.fail(error);
                throw error;
            }
            done.succeed(null);
        }
    }

    /** Traffic only stamps the connection. The timer looks at the stamp when it fires, and moves itself if need be. */
    private final class Watch extends Timer {
        private final Timeout timeout;
        private final long period;
        private long since;

        /** How much of the period had passed when a pause stopped the clock. */
        private long spent;

        Watch(Timeout timeout, long period) {
            this.timeout = timeout;
            this.period = period;
        }

        void update() {
            boolean runs = connection.channel().isOpen()
                    && switch (timeout) {
                        case READ -> !connection.inbound.isPaused() && !connection.hasInputEnded();
                        case WRITE -> !connection.queue.isEmpty();
                        case IDLE -> true;
                    };
            if (runs && !isArmed()) {
                since = core.loop().nanoTime() - spent;
                spent = 0;
                core.arm(this, since + period);
            } else if (!runs && isArmed()) {
                spent = timeout == Timeout.READ ? Math.clamp(core.turnNanos() - lastProgress(), 0, period) : 0;
                core.disarm(this);
            }
        }

        private long lastProgress() {
            long traffic = switch (timeout) {
                case READ -> connection.extras.lastReceived;
                case WRITE -> connection.extras.lastSent;
                case IDLE -> connection.lastTraffic;
            };
            return traffic - since > 0 ? traffic : since;
        }

        @Override
        protected void expire() {
            long deadline = lastProgress() + period;
            if (deadline - core.loop().nanoTime() > 0) {
                core.arm(this, deadline);
                return;
            }
            connection.inbound.notice(null, () -> {
                HandlerNode top = connection.top();
                if (top.channel.isOpen()) {
                    top.handler.onTimeout(top.channel, timeout);
                }
            });
            connection.inbound.pump();
        }
    }
}
