package io.gyre.sim;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The timers with which TCP gives up on a silent peer: for what it sent, and for keep-alive. */
final class Liveness {
    /** About what Linux's fifteen retransmissions take. */
    private static final long GIVE_UP_NANOS = TimeUnit.MINUTES.toNanos(15);

    private final TcpEnd end;
    private final Scheduler clock;
    private Scheduler.@Nullable Event giveUp;
    private Scheduler.@Nullable Event keepAlive;
    private int awaited;
    private long lastAnswer;
    private long lastHeard;

    Liveness(TcpEnd end) {
        this.end = end;
        clock = end.machine.world.clock;
        lastHeard = clock.now();
    }

    boolean isWaiting() {
        return awaited > 0;
    }

    void expectAnswer() {
        if (awaited++ == 0) {
            lastAnswer = clock.now();
            checkAnswers();
        }
    }

    void answered() {
        lastAnswer = clock.now();
        if (--awaited == 0) {
            cancel(giveUp);
        }
    }

    private void checkAnswers() {
        int userTimeout = end.options.number("TCP_USER_TIMEOUT");
        long left = lastAnswer
                + (userTimeout > 0 ? TimeUnit.MILLISECONDS.toNanos(userTimeout) : GIVE_UP_NANOS)
                - clock.now();
        if (left > 0) {
            giveUp = clock.after(left, this::checkAnswers);
        } else {
            end.timedOut();
        }
    }

    void heard() {
        lastHeard = clock.now();
    }

    /** Brings the keep-alive timer in line with the options, and takes its next step if that is due. */
    void keepAlive() {
        endKeepAlive();
        if (!end.options.isOn("SO_KEEPALIVE")) {
            return;
        }
        long quiet = clock.now() - lastHeard;
        long idle = seconds("TCP_KEEPIDLE");
        long interval = seconds("TCP_KEEPINTERVAL");
        if (quiet < idle) {
            keepAlive = clock.after(idle - quiet, this::keepAlive);
        } else if ((quiet - idle) / interval < end.options.number("TCP_KEEPCOUNT")) {
            end.probe();
            keepAlive = clock.after(interval, this::keepAlive);
        } else {
            end.timedOut();
        }
    }

    private long seconds(String option) {
        return TimeUnit.SECONDS.toNanos(end.options.number(option));
    }

    void endKeepAlive() {
        cancel(keepAlive);
    }

    void stop() {
        cancel(giveUp);
        endKeepAlive();
    }

    private static void cancel(Scheduler.@Nullable Event event) {
        if (event != null) {
            event.cancel();
        }
    }
}
