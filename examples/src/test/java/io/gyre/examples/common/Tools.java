package io.gyre.examples.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.examples.Main;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Outside programs. A test skips without one, or fails if {@code gyre.test.requireTools} is set. */
public final class Tools {
    private Tools() {}

    /** The command that runs an example server in a JVM of its own. */
    public static List<String> example(String name, int port, int seconds) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                name,
                "--port",
                Integer.toString(port),
                "--seconds",
                Integer.toString(seconds));
    }

    public static Process start(List<String> command) throws IOException {
        try {
            return new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException e) {
            assumeTrue(Boolean.getBoolean("gyre.test.requireTools"), command.getFirst() + " is not installed");
            throw e;
        }
    }

    /** Returns all that a command printed, and fails unless it succeeds within a minute. */
    public static String run(List<String> command, String... more) throws Exception {
        List<String> whole = new ArrayList<>(command);
        whole.addAll(List.of(more));
        Process process = start(whole);
        try {
            process.getOutputStream().close();
            var reading = new FutureTask<>(process.getInputStream()::readAllBytes);
            Thread.ofPlatform().daemon().start(reading);
            String output = new String(reading.get(1, TimeUnit.MINUTES), UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }
}
