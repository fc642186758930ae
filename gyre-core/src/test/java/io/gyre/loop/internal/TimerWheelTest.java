package io.gyre.loop.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TimerWheelTest {
    private static final class Entry extends Timer {
        long deadline;
        long order;

        @Override
        protected void expire() {}
    }

    @Test
    void agreesWithASortedSetAtEveryScale() {
        for (int seed = 0; seed < 300; seed++) {
            compareWithModel(seed);
        }
    }

    private static void compareWithModel(int seed) {
        var random = new SplittableRandom(seed);
        var wheel = new TimerWheel();
        var model =
                new TreeSet<>(Comparator.<Entry>comparingLong(e -> e.deadline).thenComparingLong(e -> e.order));
        Entry[] entries = Stream.generate(Entry::new).limit(60).toArray(Entry[]::new);
        int bits = random.nextInt(2, 52);
        long now = 0;
        for (int step = 1; step <= 2000; step++) {
            Entry entry = entries[random.nextInt(entries.length)];
            long span = random.nextLong(1L << random.nextInt(1, bits));
            switch (random.nextInt(10)) {
                case 0 -> {
                    model.remove(entry);
                    wheel.remove(entry);
                }
                case 1, 2, 3 -> {
                    now += span;
                    Entry due = model.isEmpty() || model.first().deadline > now ? null : model.pollFirst();
                    assertSame(due, wheel.poll(now), "seed " + seed);
                    assertTrue(due != null || wheel.nextKey() > now, "the loop would spin");
                }
                default -> {
                    model.remove(entry);
                    entry.deadline = switch (random.nextInt(4)) {
                        case 0 -> Math.max(0, now - span);
                        case 1 -> entries[random.nextInt(entries.length)].deadline;
                        default -> now + span;
                    };
                    entry.order = step;
                    model.add(entry);
                    wheel.add(entry, entry.deadline);
                }
            }
            assertEquals(model.size(), wheel.size());
            assertEquals(model.contains(entry), entry.isArmed());
            assertTrue(
                    model.isEmpty() ? wheel.nextKey() == TimerWheel.NONE : wheel.nextKey() <= model.first().deadline);
        }
    }

    @Test
    void knowsTheNextDeadlineToTheNanosecond() {
        var wheel = new TimerWheel();
        wheel.add(new Entry(), 30_000_000_007L);
        wheel.add(new Entry(), 30_000_000_003L);
        wheel.add(new Entry(), TimerWheel.NONE - 1);

        assertThat(wheel.nextKey()).isEqualTo(30_000_000_003L);
        assertThat(wheel.poll(30_000_000_002L)).isNull();
        assertThat(wheel.poll(30_000_000_003L)).isNotNull();
    }
}
