package io.gyre.bench.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.ThreadMXBean;
import io.gyre.loop.EventLoop;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * The main class of every child JVM. It runs another, answers questions on standard input, and halts when that ends. So
 * no child outlives the harness, however that dies.
 */
public final class Tether extends Thread {
    /** What starts a line that is meant for the harness. */
    public static final String ANSWER = "answer: ";

    /** What the harness may ask. Each answer is a number. */
    public enum Question {
        COMPILER_MILLIS,
        ALLOCATED_BYTES,
        LIVE_HEAP_BYTES,
        /** Direct buffers and arenas. It needs native memory tracking. */
        NATIVE_BYTES,
        /** The moves of connections between loops, which only a server that has called {@link #countMovesIn} makes. */
        MOVES
    }

    private static volatile Iterable<EventLoop> movingLoops = List.of();

    private Tether() {
        super("tether");
        setDaemon(true);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        new Tether().start();
        Object rest = Arrays.copyOfRange(args, 1, args.length);
        Class.forName(args[0]).getMethod("main", String[].class).invoke(null, rest);
    }

    /** Says that the server is ready, as {@code gyre echo} does. A first {@code +} on strings would delay the start. */
    public static void announce(int port) {
        System.out.println("listening on 127.0.0.1:".concat(Integer.toString(port)));
    }

    public static void countMovesIn(Iterable<EventLoop> loops) {
        movingLoops = loops;
    }

    @Override
    public void run() {
        try (var in = new BufferedReader(new InputStreamReader(System.in, UTF_8))) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                System.out.println(ANSWER.concat(Long.toString(answer(Question.valueOf(line)))));
            }
        } catch (IOException | JMException | RuntimeException e) {
            System.err.println(e);
        } finally {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            Runtime.getRuntime().halt(1);
        }
    }

    private static long answer(Question question) throws JMException {
        return switch (question) {
            case COMPILER_MILLIS -> ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
            case ALLOCATED_BYTES -> ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getTotalThreadAllocatedBytes();
            case LIVE_HEAP_BYTES -> liveHeapBytes();
            case NATIVE_BYTES -> nativeBytes();
            case MOVES -> moves();
        };
    }

    private static long moves() {
        long moves = 0;
        for (EventLoop loop : movingLoops) {
            moves += loop.stats().movesIn();
        }
        return moves;
    }

    private static long liveHeapBytes() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                .sum();
    }

    private static long nativeBytes() throws JMException {
        Object summary = ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "vmNativeMemory",
                        new Object[] {new String[] {"summary", "scale=b"}},
                        new String[] {String[].class.getName()});
        Matcher other =
                Pattern.compile("Other \\(reserved=\\d+, committed=(\\d+)").matcher(summary.toString());
        if (!other.find()) {
            throw new IllegalStateException("no figure for native memory in: " + summary);
        }
        return Long.parseLong(other.group(1));
    }
}
