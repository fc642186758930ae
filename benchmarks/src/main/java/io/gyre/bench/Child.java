package io.gyre.bench;

import io.gyre.bench.server.Tether;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A JVM that runs under {@link Tether}. */
public final class Child implements AutoCloseable {
    private static final Pattern READY = Pattern.compile("listening on 127\\.0\\.0\\.1:(\\d+)");
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final int LINES_KEPT = 30;

    private final Process process;
    private final BlockingQueue<Optional<String>> answers = new LinkedBlockingQueue<>();
    private final Queue<String> lastWords = new ArrayDeque<>();
    private @Nullable InetSocketAddress address;

    /** The JVM, or the program that it has started to serve in its place. */
    private ProcessHandle measured;

    public Child(List<String> command) throws IOException {
        process = new ProcessBuilder(command).redirectErrorStream(true).start();
        measured = process.toHandle();
        Thread.ofPlatform().daemon().start(this::listen);
    }

    private void listen() {
        try (var lines = process.inputReader().lines()) {
            lines.forEach(this::heard);
        } catch (UncheckedIOException _) {
            // Killing the process closes the stream.
        } finally {
            answers.add(Optional.empty());
        }
    }

    private synchronized void heard(String line) {
        Matcher ready = READY.matcher(line);
        if (line.startsWith(Tether.ANSWER)) {
            answers.add(Optional.of(line.substring(Tether.ANSWER.length())));
        } else if (ready.find()) {
            answers.add(Optional.of(ready.group(1)));
        } else if (lastWords.add(line) && lastWords.size() > LINES_KEPT) {
            lastWords.remove();
        }
    }

    /** The end of what it has printed for people, to follow an error message. */
    public synchronized String lastWords() {
        return lastWords.isEmpty() ? "" : "; it printed:\n" + String.join("\n", lastWords);
    }

    public String nextAnswer() throws IOException, InterruptedException {
        Optional<String> answer = answers.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        if (answer == null) {
            throw new IOException("its JVM said nothing for " + PATIENCE.toMinutes() + " minutes");
        }
        return answer.orElseThrow(() -> new IOException("its JVM ended early"));
    }

    /** Where it listens. The first call waits until it does. */
    public InetSocketAddress address() throws IOException, InterruptedException {
        if (address == null) {
            address = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), Integer.parseInt(nextAnswer()));
            measured = process.children().findFirst().orElse(measured);
        }
        return address;
    }

    public long ask(Tether.Question question) throws IOException, InterruptedException {
        address();
        process.outputWriter().write(question + "\n");
        process.outputWriter().flush();
        return Long.parseLong(nextAnswer());
    }

    /** User and kernel time of all its threads, the collector's and the compiler's included. */
    long cpuNanos() throws IOException {
        Path proc = Path.of("/proc", Long.toString(measured.pid()));
        if (!Files.exists(proc.resolve("schedstat"))) {
            // Portable, but in ticks of 10 ms.
            return measured.info()
                    .totalCpuDuration()
                    .orElseThrow(() -> new IOException("its CPU time cannot be read"))
                    .toNanos();
        }
        long nanos = 0;
        try (var threads = Files.newDirectoryStream(proc.resolve("task"))) {
            for (Path thread : threads) {
                nanos += threadNanos(thread);
            }
        }
        return nanos;
    }

    private static long threadNanos(Path thread) throws IOException {
        try {
            String figures = Files.readString(thread.resolve("schedstat"));
            return Long.parseLong(figures.substring(0, figures.indexOf(' ')));
        } catch (NoSuchFileException _) {
            return 0;
        }
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }
}
