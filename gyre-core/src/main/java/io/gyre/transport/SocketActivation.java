package io.gyre.transport;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads the environment variables in which systemd describes the sockets that it has passed to a service. */
final class SocketActivation {
    /** The sockets follow standard error. */
    private static final int FIRST = 3;

    /** What systemd calls a socket that has no name. */
    private static final String NAMELESS = "unknown";

    private SocketActivation() {}

    /** The numbers of the descriptors whose names are wanted. */
    static int[] numbers(Map<String, String> environment, long pid, Predicate<String> wanted) throws IOException {
        // A child inherits its parent's variables, and its own descriptors of those numbers are something else.
        if (!Long.toString(pid).equals(environment.get("LISTEN_PID"))) {
            return new int[0];
        }
        String digits = environment.getOrDefault("LISTEN_FDS", "0");
        if (!digits.matches("[0-9]{1,6}")) {
            throw new IOException("LISTEN_FDS must be a number of descriptors, not '" + digits + "'");
        }
        int count = Integer.parseInt(digits);
        String joined = environment.getOrDefault("LISTEN_FDNAMES", "");
        List<String> names = joined.isEmpty() ? List.of() : List.of(joined.split(":", -1));
        if (!names.isEmpty() && names.size() != count) {
            throw new IOException("LISTEN_FDNAMES has " + names.size() + " names, but LISTEN_FDS is " + count);
        }
        return IntStream.range(0, count)
                .filter(index -> wanted.test(names.isEmpty() ? NAMELESS : names.get(index)))
                .map(index -> FIRST + index)
                .toArray();
    }
}
