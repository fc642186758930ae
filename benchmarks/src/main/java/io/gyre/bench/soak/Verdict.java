package io.gyre.bench.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A soak's figures, and what is wrong with them. */
record Verdict(int connections, Tally tally, Map<Gauge, Long> before, Map<Gauge, Long> peak, Map<Gauge, Long> after) {
    /** One line for each check that failed. */
    List<String> complaints() {
        List<String> complaints = new ArrayList<>();
        tally.faults.forEach((fault, times) -> complaints.add(fault + " (" + times + " of them)"));
        for (Role role : Role.values()) {
            if (!tally.visits.containsKey(role)) {
                complaints.add("no clients " + role.story);
            }
        }
        // At any moment a few clients are between two connections.
        if (Gauge.CHANNELS.in(peak) < connections * 0.95) {
            complaints.add("only " + Gauge.CHANNELS.in(peak) + " of " + connections + " connections were open at once");
        }
        complaints.addAll(leaks(before, after));
        return complaints;
    }

    static List<String> leaks(Map<Gauge, Long> before, Map<Gauge, Long> after) {
        List<String> leaks = new ArrayList<>();
        for (Gauge gauge : Gauge.values()) {
            if (gauge.in(after) > gauge.in(before) + gauge.allowance) {
                leaks.add(format(
                        "%s did not come back: %,d before, %,d after, and %,d more are allowed",
                        gauge.label(), gauge.in(before), gauge.in(after), gauge.allowance));
            }
        }
        return leaks;
    }

    String report() {
        var text = new StringBuilder();
        tally.visits.forEach((role, count) -> text.append(format("%,11d %s%n", count, role.story)));
        text.append(format(
                "%,d bytes verified; the slowest echo took %,d ms%n%n",
                tally.verifiedBytes.sum(), tally.slowestEchoNanos.get() / 1_000_000));
        text.append(format("%-15s %12s %12s %12s%n", "", "before", "peak", "after"));
        for (Gauge gauge : Gauge.values()) {
            text.append(format(
                    "%-15s %,12d %,12d %,12d%n", gauge.label(), gauge.in(before), gauge.in(peak), gauge.in(after)));
        }
        return text.toString();
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
