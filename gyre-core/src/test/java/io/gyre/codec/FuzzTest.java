package io.gyre.codec;

import static io.gyre.codec.Wires.hex;
import static io.gyre.codec.Wires.raw;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Runs Jazzer, which is guided by coverage, from a fixed seed. {@code -Dgyre.test.fuzzRuns=N} makes it try more. */
@EnabledIfSystemProperty(named = "gyre.test.thorough", matches = "true")
class FuzzTest {
    private static final int RUNS = Integer.getInteger("gyre.test.fuzzRuns", 5_000);

    @Test
    void noInputCrashesADecoderOrDependsOnItsSplit(@TempDir Path directory) throws Exception {
        Path corpus = Files.createDirectory(directory.resolve("corpus"));
        List<Bytes> samples = List.of(
                Bytes.of("3\r\né\n\0\2ab--"),
                raw("PROXY TCP4 192.0.2.1 198.51.100.2 56324 443\r\n"),
                raw("PROXY TCP6 2001:db8::1 ::1 1 2\r\n"),
                hex(ProxyHeadersTest.SIGNATURE
                        + "21 11 0018 c0000201 c6336402 dc04 01bb 01 0002 6832 03 0004 00000000"),
                hex(ProxyHeadersTest.SIGNATURE + "21 31 00d8" + "2f".repeat(216)));
        for (Bytes sample : samples) {
            Files.write(corpus.resolve("sample" + samples.indexOf(sample)), sample.toByteArray());
        }
        Path log = directory.resolve("log");
        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Xmx512m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + FuzzTarget.class.getName(),
                        "--instrumentation_includes=io.gyre.codec.**",
                        "--custom_hook_includes=io.gyre.codec.**",
                        "-seed=1",
                        "-max_len=300",
                        "-runs=" + RUNS,
                        corpus.toString())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            int status = jazzer.waitFor();
            String printed = Files.readString(log, ISO_8859_1);
            assertThat(status).as(printed).isZero();
            assertThat(printed).contains("Instrumented io.gyre.codec.ProxyHeaders ", "Done " + RUNS + " runs");
        } finally {
            jazzer.destroyForcibly().waitFor();
        }
    }
}
