package io.gyre.loop.internal;

import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A loop's log. A failure that repeats is logged once in ten seconds, with a count. Thread-safe. */
final class Reporter {
    static final long MERGE_NANOS = 10_000_000_000L;

    private static final int MAX_KINDS = 256;
    private static final int FRAMES_COMPARED = 4;

    // Numbers are left out of the comparison, so that one fault on a thousand connections is one kind.
    private static final Pattern NUMBERS = Pattern.compile("[0-9]+");

    private record Kind(String what, Class<?> type, List<StackTraceElement> place) {}

    private static final class Repeats {
        final String text;
        final long since;
        long count;

        Repeats(String text, long since) {
            this.text = text;
            this.since = since;
        }
    }

    private final String source;
    private final SequencedMap<Kind, Repeats> recent = new LinkedHashMap<>();

    Reporter(String source) {
        this.source = source;
    }

    synchronized void report(String what, Throwable cause, long now) {
        while (!recent.isEmpty()
                && (now - recent.firstEntry().getValue().since >= MERGE_NANOS || recent.size() > MAX_KINDS)) {
            summarise(recent.pollFirstEntry().getValue());
        }
        StackTraceElement[] stack = cause.getStackTrace();
        List<StackTraceElement> place = List.of(Arrays.copyOf(stack, Math.min(stack.length, FRAMES_COMPARED)));
        Kind kind = new Kind(NUMBERS.matcher(what).replaceAll(""), cause.getClass(), place);
        Repeats repeats = recent.get(kind);
        if (repeats == null) {
            String text = source + ": " + what;
            recent.put(kind, new Repeats(text + " (" + cause.getClass().getName() + ")", now));
            log(text, cause);
        } else {
            repeats.count++;
        }
    }

    /** Logs the counts of repeats that have not been logged yet. */
    synchronized void flush() {
        while (!recent.isEmpty()) {
            summarise(recent.pollFirstEntry().getValue());
        }
    }

    private static void summarise(Repeats repeats) {
        if (repeats.count > 0) {
            log(repeats.text + ", " + repeats.count + " more like it", null);
        }
    }

    static void log(String text, @Nullable Throwable cause) {
        try {
            Throwable shown = cause == null || isPlain(cause, new IdentityHashMap<>())
                    ? cause
                    : new Escaped(cause, new IdentityHashMap<>());
            System.getLogger("io.gyre").log(Level.WARNING, escape(text), shown);
        } catch (Throwable e) {
            // A logger can fail, as when it is first used with no descriptors left. That must not kill a loop.
            System.err.println(
                    escape(text) + " (logging failed with " + e.getClass().getName() + ")");
        }
    }

    static String escape(String text) {
        StringBuilder escaped = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c) || c == 0x2028 || c == 0x2029) {
                escaped.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                escaped.append(c);
            }
        }
        return escaped.toString();
    }

    /** Causes may form a cycle, hence {@code seen}. */
    private static boolean isPlain(@Nullable Throwable cause, IdentityHashMap<Throwable, Boolean> seen) {
        if (cause == null || seen.put(cause, true) != null) {
            return true;
        }
        String text = cause.toString();
        return escape(text).equals(text)
                && isPlain(cause.getCause(), seen)
                && Arrays.stream(cause.getSuppressed()).allMatch(suppressed -> isPlain(suppressed, seen));
    }

    /** Stands in for an exception whose message, perhaps a peer's text, could forge a line of the log. */
    private static final class Escaped extends Exception {
        private static final long serialVersionUID = 1;

        Escaped(Throwable original, IdentityHashMap<Throwable, Boolean> seen) {
            super(escape(original.toString()));
            setStackTrace(original.getStackTrace());
            seen.put(original, true);
            Throwable cause = original.getCause();
            if (cause != null && !seen.containsKey(cause)) {
                initCause(new Escaped(cause, seen));
            }
            for (Throwable suppressed : original.getSuppressed()) {
                if (!seen.containsKey(suppressed)) {
                    addSuppressed(new Escaped(suppressed, seen));
                }
            }
        }
    }
}
