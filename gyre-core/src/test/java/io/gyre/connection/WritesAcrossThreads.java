package io.gyre.connection;

import io.gyre.connection.Mailbox.Posted;
import io.gyre.connection.Mailbox.Request;
import io.gyre.race.Race;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** With a request waiting, one thread writes A and C, the loop writes B once it knows of A, and a third thread closes. */
public final class WritesAcrossThreads extends Race {
    @Override
    public void run() {
        new Round().play();
    }

    private static final class Round {
        private final Mailbox mailbox = shared(new Mailbox());
        private final Object channel = new Object();
        private final AtomicInteger accepted = new AtomicInteger();
        private final AtomicBoolean wroteA = new AtomicBoolean();
        private final AtomicBoolean loopWoken = new AtomicBoolean();
        private final List<Object> wire = new ArrayList<>();

        void play() {
            mailbox.admit(channel);
            post("waiting", channel, false);
            concurrently(
                    () -> {
                        post("A", channel, false);
                        wroteA.set(true);
                        post("C", channel, false);
                    },
                    () -> {
                        drainIfWoken();
                        if (wroteA.get()) {
                            writeOnLoop("B");
                        }
                    },
                    () -> post("close", null, true));
            drainIfWoken();

            check(wire.size() == accepted.get(), "every write that was accepted is sent once");
            check(wire.getLast().equals("close"), "nothing follows the close");
            check(
                    wire.getFirst().equals("waiting")
                            && (wire.size() == 2 || wire.get(1).equals("A")),
                    "happens-before order is wire order");
        }

        private void writeOnLoop(String message) {
            if (mailbox.isClearFor(channel)) {
                accepted.incrementAndGet();
                wire.add(message);
            } else {
                post(message, channel, false);
                drain();
            }
        }

        private void post(String content, Object writer, boolean last) {
            Posted posted = mailbox.post(new Request(content, writer, 0), last);
            if (posted != Posted.REFUSED) {
                accepted.incrementAndGet();
            }
            if (posted == Posted.FIRST) {
                loopWoken.set(true);
            }
        }

        private void drainIfWoken() {
            if (loopWoken.getAndSet(false)) {
                drain();
            }
        }

        private void drain() {
            for (Request request = mailbox.take(); request != null; request = request.next()) {
                wire.add(request.content());
            }
        }
    }
}
