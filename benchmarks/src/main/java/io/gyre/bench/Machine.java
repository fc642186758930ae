package io.gyre.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The processors. With taskset and two or more, the server gets the first and the client the last. */
final class Machine {
    private final int processors = Runtime.getRuntime().availableProcessors();
    private final String allowed;
    private final List<String> cores;

    Machine() throws IOException, InterruptedException {
        allowed = field("/proc/self/status", "Cpus_allowed_list").orElse("");
        List<String> listed = allowed.isEmpty() ? List.of() : expand(allowed);
        cores = listed.size() > 1 && moveTo(allowed) ? listed : List.of();
    }

    /** Each number in a list such as "0-2,5". */
    static List<String> expand(String list) {
        return Stream.of(list.split(","))
                .map(range -> range.split("-"))
                .flatMapToInt(ends ->
                        IntStream.rangeClosed(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])))
                .mapToObj(Integer::toString)
                .toList();
    }

    boolean pins() {
        return !cores.isEmpty();
    }

    /** Confines this JVM to the client's core, or lets it go again. */
    void pinClient(boolean on) throws InterruptedException {
        if (pins()) {
            moveTo(on ? cores.getLast() : allowed);
        }
    }

    /** What goes before a command to give it the server's core, or else every core. */
    List<String> prefix(boolean oneCore) {
        return pins() ? List.of("taskset", "-c", oneCore ? cores.getFirst() : allowed) : List.of();
    }

    String describe() throws IOException {
        return "%s, %d cores, %s %s, Java %s"
                .formatted(
                        field("/proc/cpuinfo", "model name").orElse(System.getProperty("os.arch")),
                        processors,
                        System.getProperty("os.name"),
                        System.getProperty("os.version").replaceFirst("-.*", ""),
                        System.getProperty("java.version"));
    }

    private static boolean moveTo(String list) throws InterruptedException {
        String pid = Long.toString(ProcessHandle.current().pid());
        var taskset = new ProcessBuilder("taskset", "-a", "-c", "-p", list, pid)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD);
        try {
            return taskset.start().waitFor() == 0;
        } catch (IOException _) {
            return false; // There is no taskset, and the report says that nothing was pinned.
        }
    }

    private static Optional<String> field(String file, String name) throws IOException {
        Path path = Path.of(file);
        List<String> lines = Files.exists(path) ? Files.readAllLines(path) : List.of();
        return lines.stream()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst();
    }
}
