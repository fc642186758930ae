package io.gyre.examples.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.Socket;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServiceTest {
    @ParameterizedTest
    @ValueSource(strings = {"kv", "socks"})
    void listensOnLoopbackAndStopsByItself(String name) throws Exception {
        assertThat(Tools.run(Tools.example(name, 0, 0))).contains(name + " listening on 127.0.0.1:");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void shutsDownGracefullyWhenToldToEnd() throws Exception {
        Process chat = Tools.start(Tools.example("chat", 0, 60));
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
