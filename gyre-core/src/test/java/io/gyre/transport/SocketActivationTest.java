package io.gyre.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SocketActivationTest {
    private static int[] named(String name, String count, String names) throws IOException {
        var environment = Map.of("LISTEN_PID", "7", "LISTEN_FDS", count, "LISTEN_FDNAMES", names);
        return SocketActivation.numbers(environment, 7, name::equals);
    }

    @Test
    void severalSocketsMayShareAName() throws IOException {
        assertThat(named("web", "3", "web:admin:web")).containsExactly(3, 5);
        assertThat(named("mail", "3", "web:admin:web")).isEmpty();
        assertThat(named("unknown", "2", "")).containsExactly(3, 4);
    }

    @Test
    void whatWasMeantForAnotherProcessIsIgnored() throws IOException {
        assertThat(SocketActivation.numbers(Map.of("LISTEN_PID", "6", "LISTEN_FDS", "1"), 7, _ -> true))
                .isEmpty();
        assertThat(SocketActivation.numbers(Map.of("LISTEN_FDS", "1"), 7, _ -> true))
                .isEmpty();
    }

    @Test
    void aVariableThatMakesNoSenseIsNamed() {
        assertThatIOException().isThrownBy(() -> named("web", "-1", "")).withMessageContaining("LISTEN_FDS must be");
        assertThatIOException()
                .isThrownBy(() -> named("web", "2", "web"))
                .withMessageContaining("LISTEN_FDNAMES has 1");
    }
}
