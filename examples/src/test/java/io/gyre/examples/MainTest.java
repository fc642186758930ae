package io.gyre.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MainTest {
    private record Outcome(int status, String output) {}

    private static Outcome run(String... args) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(args));
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            String output = new String(child.getInputStream().readAllBytes(), UTF_8);
            return new Outcome(child.waitFor(), output);
        } finally {
            child.destroy();
        }
    }

    @Test
    void withNoNameTheExamplesAreListed() throws Exception {
        Outcome listed = run();
        assertThat(listed.status).isZero();
        assertThat(listed.output).contains("replay [--seed N]");
    }

    @Test
    void aWrongNameOrArgumentIsNamedWithTheUsage() throws Exception {
        assertThat(run("nothing")).matches(outcome -> outcome.status == 2 && outcome.output.contains("named nothing"));
        assertThat(run("replay", "--seed", "x")).isEqualTo(new Outcome(2, """
                        gyre example replay: the seed must be a whole number, not x
                        Usage: gyre example replay [--seed N]
                        """));
    }

    @Test
    void replayFindsADoublePaymentThatItsSeedRepeatsInAnotherJvm() throws Exception {
        Outcome search = run("replay");
        assertThat(search.status).isZero();
        assertThat(search.output).contains("was charged as 200", "has seen PAY 100 order-1 before", "500 pass");
        String seed = search.output.substring(search.output.lastIndexOf(' ')).strip();
        Outcome replayed = run("replay", "--seed", seed);
        assertThat(replayed.output).startsWith("Without a request id, seed " + seed + " failed");
        assertThat(search.output).contains(replayed.output);
    }
}
