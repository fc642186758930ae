package io.gyre.connection;

import io.gyre.connection.Mailbox.Request;
import io.gyre.race.Race;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** The loop drains a full queue while another thread writes more than the high water mark. */
public final class ProducerAgainstDrain extends Race {
    private static final SendLimits LIMITS = new SendLimits(1000, 10, 100, Duration.ZERO, Duration.ZERO);

    @Override
    public void run() {
        new Round().play();
    }

    private static final class Round {
        private final Writability writability = shared(new Writability());
        private final Mailbox mailbox = shared(new Mailbox());
        private final AtomicBoolean loopWoken = new AtomicBoolean();
        private final AtomicBoolean producerWaits = new AtomicBoolean();

        void play() {
            mailbox.admit(this);
            writability.update(200, 0, LIMITS);
            concurrently(this::produce, () -> {
                service();
                serviceIfWoken();
            });
            serviceIfWoken();

            check(writability.isWritable(), "an empty queue ends up writable");
            check(!producerWaits.get(), "a producer that was told to wait is told to go on");
        }

        private void produce() {
            writability.addInTransit(150, LIMITS);
            if (mailbox.post(new Request("write", this, 150), false) == Mailbox.Posted.FIRST) {
                loopWoken.set(true);
            }
            // Like whenWritable, it joins the waiters first and looks afterwards.
            producerWaits.set(true);
            if (writability.isWritable()) {
                producerWaits.set(false);
            }
        }

        private void serviceIfWoken() {
            if (loopWoken.getAndSet(false)) {
                service();
            }
        }

        /** The socket takes everything. */
        private void service() {
            for (Request request = mailbox.take(); request != null; request = request.next()) {
                writability.publish(request.estimate(), 0);
                writability.removeInTransit(request.estimate());
            }
            if (writability.update(0, 0, LIMITS)) {
                producerWaits.set(false);
            }
        }
    }
}
