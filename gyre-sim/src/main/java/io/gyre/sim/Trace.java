package io.gyre.sim;

import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/** The latest events of a run, and a fingerprint of all of them. */
final class Trace {
    private static final int KEPT = 10_000;
    private static final long MIXER = 0x9E3779B97F4A7C15L;

    private record Entry(long time, String source, String text) {
        String line() {
            long micros = time / 1000;
            String line = String.format(
                    Locale.ROOT, "%4d.%06d  %-10s %s", micros / 1_000_000, micros % 1_000_000, source, text);
            StringBuilder escaped = new StringBuilder();
            for (int i = 0; i < line.length(); i++) {
                char c = line.charAt(i);
                escaped.append(
                        Character.isISOControl(c) ? "\\u" + HexFormat.of().toHexDigits(c) : c);
            }
            return escaped.toString();
        }
    }

    private final Scheduler clock;
    private final ArrayDeque<Entry> entries = new ArrayDeque<>();
    private long fingerprint;
    private boolean ended;

    Trace(Scheduler clock) {
        this.clock = clock;
    }

    void add(String source, String text) {
        if (ended) {
            return;
        }
        if (entries.size() == KEPT) {
            entries.remove();
        }
        entries.add(new Entry(clock.now(), source, text));
        mix(clock.now());
        mix(source.hashCode());
        mix(text.hashCode());
    }

    private void mix(long value) {
        fingerprint = Long.rotateLeft((fingerprint + value + 1) * MIXER, 29);
    }

    /** Ignores what comes from now on, so that tidying up does not bury the events that led to a failure. */
    void end() {
        ended = true;
    }

    List<String> last(int count) {
        return entries.stream()
                .skip(Math.max(0, entries.size() - count))
                .map(Entry::line)
                .toList();
    }

    long fingerprint() {
        return fingerprint;
    }
}
