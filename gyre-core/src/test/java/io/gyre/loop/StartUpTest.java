package io.gyre.loop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class StartUpTest {
    static final class Program {
        private Program() {}

        public static void main(String[] args) throws Exception {
            var group = EventLoopGroup.builder().watchdog(Duration.ofHours(1)).build();
            group.schedule(() -> {}, Duration.ofMillis(1)).get();
            group.shutdownGracefully();
        }
    }

    @Test
    void aLoopNeedsNoUnsafeLoadsNoLoggerOrRecorderAndLetsTheJvmExit() throws Exception {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--sun-misc-unsafe-memory-access=deny",
                        "--enable-native-access=ALL-UNNAMED",
                        "-Xlog:class+load",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Program.class.getName())
                .redirectErrorStream(true)
                .start();
        try {
            var output = new String(jvm.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .toList();

            assertThat(jvm.waitFor()).isZero();
            assertThat(output).anyMatch(line -> line.contains("io.gyre.loop.internal.Turn"));
            assertThat(output)
                    .filteredOn(line -> line.matches(".*(WARNING|sun.misc.Unsafe|jdk.jfr.|java.util.logging.).*"))
                    .isEmpty();
        } finally {
            jvm.destroyForcibly();
        }
    }
}
