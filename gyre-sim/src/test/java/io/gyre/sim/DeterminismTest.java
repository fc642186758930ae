package io.gyre.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.sim.self.RandomTrafficTest;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DeterminismTest {
    private static final int SEEDS = 40;

    private static List<String> fingerprints() {
        return LongStream.rangeClosed(1, SEEDS)
                .mapToObj(seed -> Simulation.run(seed, RandomTrafficTest::run))
                .map(run -> run.fingerprint() + " " + run.trace().hashCode())
                .toList();
    }

    @Test
    void aSeedGivesTheSameTraceEachTimeAndNoOtherSeedDoes() {
        assertThat(fingerprints()).doesNotHaveDuplicates().isEqualTo(fingerprints());
    }

    @Test
    void aSeedGivesTheSameTraceInAJvmWithOtherHashCodesProcessorsAndLocale() throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:+UnlockExperimentalVMOptions",
                        "-XX:hashCode=3",
                        "-XX:ActiveProcessorCount=7",
                        "-Xmx256m",
                        "-Duser.language=tr",
                        "-cp",
                        System.getProperty("java.class.path"),
                        DeterminismTest.class.getName())
                .redirectErrorStream(true)
                .start();
        try {
            List<String> ours = fingerprints();
            assertThat(child.inputReader(UTF_8).lines()).containsExactlyElementsOf(ours);
        } finally {
            child.destroy();
        }
    }

    static void main() {
        fingerprints().forEach(System.out::println);
    }
}
