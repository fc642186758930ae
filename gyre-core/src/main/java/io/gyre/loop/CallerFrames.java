package io.gyre.loop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Shows who waited for a failure, whose own stack trace has only a loop's frames. The caller's frames go at the end of
 * that trace, which leaves the exception's identity, type, cause and suppressed exceptions as they were.
 */
final class CallerFrames {
    /** One exception may fail any number of futures, so it keeps only its latest few distinct callers. */
    private static final int MAX_CALLERS = 4;

    private static final StackTraceElement DIVIDER =
            new StackTraceElement(LoopFuture.class.getName(), "sync", "rethrown to the caller below", -1);

    private CallerFrames() {}

    static <X extends Throwable> X addTo(X failure) {
        List<StackTraceElement> caller = new ArrayList<>(List.of(DIVIDER));
        Arrays.stream(new Throwable().getStackTrace())
                .skip(2) // This method and Promise.sync.
                .forEach(caller::add);
        // Throwable guards its trace with this same monitor.
        synchronized (failure) {
            List<List<StackTraceElement>> sections = split(failure.getStackTrace());
            List<List<StackTraceElement>> callers = sections.subList(1, sections.size());
            callers.remove(caller);
            callers.add(caller);
            if (callers.size() > MAX_CALLERS) {
                callers.removeFirst();
            }
            failure.setStackTrace(sections.stream().flatMap(List::stream).toArray(StackTraceElement[]::new));
        }
        return failure;
    }

    /** The exception's own frames, and then those of each earlier caller. */
    private static List<List<StackTraceElement>> split(StackTraceElement[] trace) {
        List<List<StackTraceElement>> sections = new ArrayList<>();
        sections.add(new ArrayList<>());
        for (StackTraceElement frame : trace) {
            if (frame.equals(DIVIDER)) {
                sections.add(new ArrayList<>());
            }
            sections.getLast().add(frame);
        }
        return sections;
    }
}
