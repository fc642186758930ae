package io.gyre.examples.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.gyre.examples.Main;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServiceTest {
    private static List<String> example(String name, String seconds) {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                name,
                "--port",
                "0",
                "--seconds",
                seconds);
    }

    @ParameterizedTest
    @ValueSource(strings = {"kv", "socks"})
    void listensOnLoopbackAndStopsByItself(String name) throws Exception {
        assertThat(Tools.run(example(name, "0"))).contains(name + " listening on 127.0.0.1:");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void shutsDownGracefullyWhenToldToEnd() throws Exception {
        Process chat = Tools.start(example("chat", "60"));
        try (var output = chat.inputReader()) {
            String ready = output.lines()
                    .filter(line -> line.contains("listening"))
                    .findFirst()
                    .orElseThrow();
            try (Socket member = Servers.connect(Integer.parseInt(ready.replaceAll(".*:([0-9]+) .*", "$1")))) {
                assertThat(member.getInputStream().read()).isEqualTo('*');
                chat.toHandle().destroy();
                assertThat(new String(member.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                        .endsWith("* goodbye: the room is closing\n");
            }
        } finally {
            chat.destroyForcibly().waitFor();
        }
    }

    @Test
    void saysWhatIsWrongWithItsArguments() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Service.parse(new String[] {"--port", "-1"}, 0))
                .withMessage("--port takes a number from 0 to 65535, not -1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Service.parse(new String[] {"--host"}, 0))
                .withMessage("cannot use the argument --host");
    }
}
