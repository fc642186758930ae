package io.gyre.race;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.gyre.connection.PausesAgainstClose;
import io.gyre.connection.ProducerAgainstDrain;
import io.gyre.connection.TasksAgainstHandOver;
import io.gyre.connection.WritesAcrossThreads;
import io.gyre.loop.CompletionAgainstListeners;
import io.gyre.loop.internal.SubmitAgainstShutdown;
import io.gyre.loop.internal.SubmitAgainstSleep;
import io.gyre.loop.internal.SubmittersAcrossChunks;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Model-checks the lock-free protocols. {@code -Dgyre.test.mutants=true} looks further, and also breaks each protocol in
 * a copy of its source, to show that a check of that depth notices.
 */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@EnabledIfSystemProperty(named = "gyre.test.thorough", matches = "true")
class RaceTest {
    private static final boolean MUTANTS = Boolean.getBoolean("gyre.test.mutants");

    /** Enough to catch every mutant. Without them a check runs fewer, which miss some. */
    private static final int THOROUGH = 1000;

    private static final int INTERLEAVINGS = MUTANTS ? THOROUGH : 200;
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    @TempDir
    private Path directory;

    @Test
    void theProtocolsHoldUnderModelChecking() throws Exception {
        List<Class<? extends Race>> races = List.of(
                SubmitAgainstSleep.class,
                SubmitAgainstShutdown.class,
                SubmittersAcrossChunks.class,
                WakeUpAgainstClose.class,
                CompletionAgainstListeners.class,
                WritesAcrossThreads.class,
                PausesAgainstClose.class,
                ProducerAgainstDrain.class,
                TasksAgainstHandOver.class);

        assertThat(modelCheck(races, INTERLEAVINGS))
                .contains(races.stream().map(race -> "held: " + race.getName()).toList());
    }

    static Stream<Arguments> mutants() {
        return Stream.of(
                argumentSet(
                        "the loop looks at the queue before it says that it sleeps",
                        SubmitAgainstSleep.class,
                        "loop/internal/Inbox",
                        "asleep = 1;\n        if (queue.isEmpty()) {",
                        "if (queue.isEmpty()) { asleep = 1;"),
                argumentSet(
                        "a submitter does not look for the seal again",
                        SubmitAgainstShutdown.class,
                        "loop/internal/Inbox",
                        "return !takeBack(task);",
                        "return true;"),
                argumentSet(
                        "a submitter that sees the seal assumes that it was too late",
                        SubmitAgainstShutdown.class,
                        "loop/internal/Inbox",
                        "return !takeBack(task);",
                        "return false;"),
                argumentSet(
                        "a submitter links a new chunk without an atomic step",
                        SubmittersAcrossChunks.class,
                        "loop/internal/ChunkedTaskQueue",
                        "full.next.compareAndSet(null, ",
                        "full.next.set("),
                argumentSet(
                        "close does not wait for the threads inside",
                        WakeUpAgainstClose.class,
                        "transport/posix/WakeGuard",
                        "while (state.get() != CLOSED)",
                        "while (state.get() > 0)"),
                argumentSet(
                        "a late listener does not wait for the earlier ones",
                        CompletionAgainstListeners.class,
                        "loop/Promise",
                        "outcome == null || notifying",
                        "outcome == null || (notifying && listeners.size() > 1)"),
                argumentSet(
                        "the loop writes without looking for earlier requests",
                        WritesAcrossThreads.class,
                        "connection/Mailbox",
                        "return state == writer;",
                        "return allowedWriter(state) == writer;"),
                argumentSet(
                        "requests are taken without an atomic step",
                        WritesAcrossThreads.class,
                        "connection/Mailbox",
                        "STATE.compareAndSet(this, newest, newest.allowedWriter)",
                        "(state = newest.allowedWriter) != null"),
                argumentSet(
                        "a pause is changed without an atomic step",
                        PausesAgainstClose.class,
                        "connection/ConnectionState",
                        "WORD.compareAndSet(this, before, after)) {\n                return true;",
                        "(word = after) == after) { return true;"),
                argumentSet(
                        "the loop does not announce that the socket is writable again",
                        ProducerAgainstDrain.class,
                        "connection/Writability",
                        "unwritable = false;\n                return true;",
                        "unwritable = false; return false;"),
                argumentSet(
                        "a submitter looks for the owner before it queues its task",
                        TasksAgainstHandOver.class,
                        "connection/Ownership",
                        "tasks.add(task);\n        Place<L> seen = place;",
                        "Place<L> seen = place; tasks.add(task);"),
                argumentSet(
                        "a loop runs the tasks of a connection that has left it",
                        TasksAgainstHandOver.class,
                        "connection/Ownership",
                        "while (inLoop() && work != null)",
                        "while (work != null)"),
                argumentSet(
                        "a task is refused because the connection's last loop has ended",
                        TasksAgainstHandOver.class,
                        "connection/Ownership",
                        "|| place != seen ||",
                        "||"));
    }

    @ParameterizedTest
    @MethodSource("mutants")
    @EnabledIfSystemProperty(named = "gyre.test.mutants", matches = "true")
    void aCheckFailsWhenItsProtocolIsBroken(Class<? extends Race> race, String name, String right, String wrong)
            throws Exception {
        Path source = Path.of("src/main/java/io/gyre", name + ".java");
        String text = Files.readString(source);
        assertThat(text).containsOnlyOnce(right);
        Path mutant = Files.writeString(directory.resolve(source.getFileName()), text.replace(right, wrong));
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", CLASS_PATH, "-d", directory.toString(), mutant.toString());
        assertThat(status).isZero();

        assertThat(modelCheck(List.of(race), THOROUGH)).contains("LincheckAssertionError", Race.VIOLATED);
    }

    /** Returns all that the checker printed. Classes in the test's directory come before the real ones. */
    private String modelCheck(List<Class<? extends Race>> races, int interleavings) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:+EnableDynamicAgentLoading",
                "-Djdk.attach.allowAttachSelf=true",
                "-cp",
                directory + File.pathSeparator + CLASS_PATH,
                Race.class.getName(),
                Integer.toString(interleavings)));
        races.forEach(race -> command.add(race.getName()));
        Path output = directory.resolve("output.txt");
        Process checker = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            checker.waitFor();
        } finally {
            checker.destroyForcibly();
        }
        return Files.readString(output);
    }
}
