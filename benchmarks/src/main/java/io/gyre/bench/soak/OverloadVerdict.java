package io.gyre.bench.soak;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * What one overload did to the server, and what is wrong with that.
 *
 * @param peakBytes the most memory that ever counted against the limit
 * @param peakTasks the most tasks that waited for the loops
 * @param worstWait the good client's longest wait for an echo
 */
record OverloadVerdict(Overload overload, long peakBytes, long peakTasks, Duration worstWait) {
    static final String HEADING = "%-16s %14s %12s %12s".formatted("", "memory/limit", "most tasks", "worst wait");
    static final long MOST_BYTES = OverloadServer.LIMIT_BYTES * 5 / 4;

    /** For a crowd that the server should slow down, long before the memory limit has to close anybody. */
    static final long MOST_PACED_BYTES = OverloadServer.LIMIT_BYTES / 2;

    static final long MOST_TASKS = 20_000;

    /** The server's JVM is cold, and shares the processors with the crowd. */
    static final Duration LONGEST_WAIT = Duration.ofSeconds(2);

    /** One line for each check that failed. */
    List<String> complaints() {
        List<String> complaints = new ArrayList<>();
        if (peakBytes > MOST_BYTES) {
            complaints.add("buffer memory reached " + peakBytes + " bytes, and " + MOST_BYTES + " are allowed");
        }
        if (overload.fillsMemory && peakBytes < OverloadServer.LIMIT_BYTES / 2) {
            complaints.add("buffer memory reached only " + peakBytes + " bytes, so the limit was not tested");
        }
        if (!overload.fillsMemory && peakBytes > MOST_PACED_BYTES) {
            complaints.add("buffer memory reached " + peakBytes + " bytes, though the crowd should have been paced");
        }
        if (peakTasks > MOST_TASKS) {
            complaints.add(peakTasks + " tasks piled up, and " + MOST_TASKS + " are allowed");
        }
        if (worstWait.compareTo(LONGEST_WAIT) > 0) {
            complaints.add("the good client waited " + worstWait.toMillis() + " ms");
        }
        return complaints.stream().map(each -> overload.label + ": " + each).toList();
    }

    String report() {
        double share = (double) peakBytes / OverloadServer.LIMIT_BYTES;
        return String.format(
                Locale.ROOT, "%-16s %14.2f %,12d %,9d ms", overload.label, share, peakTasks, worstWait.toMillis());
    }
}
