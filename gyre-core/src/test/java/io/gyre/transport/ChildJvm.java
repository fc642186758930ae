package io.gyre.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a test class's main method in a JVM of its own. */
public final class ChildJvm {
    public static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";

    private ChildJvm() {}

    /**
     * Returns all that it printed, and fails unless it succeeded.
     *
     * @param wrapper a command that runs its arguments, or nothing
     */
    public static String run(List<String> wrapper, Class<?> main, String... jvmFlags)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(wrapper);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmx256m"));
        command.addAll(List.of(jvmFlags));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        Path output = Files.createTempFile("child", ".txt");
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        Process child = builder.start();
        try {
            boolean ended = child.waitFor(100, TimeUnit.SECONDS);
            String printed = Files.readString(output);
            assertThat(ended && child.exitValue() == 0).as(printed).isTrue();
            return printed;
        } finally {
            child.destroyForcibly().waitFor();
            child.getOutputStream().close();
            Files.delete(output);
        }
    }
}
