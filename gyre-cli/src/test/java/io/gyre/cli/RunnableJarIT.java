package io.gyre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.transport.Transport;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Runs after packaging, since it is the jar's manifest that allows native access. */
@EnabledIfSystemProperty(named = "gyre.jar", matches = ".+")
class RunnableJarIT {
    @Test
    void servesOnTheBestTransportWithNoFlagAndNoWarning() throws Exception {
        try (var gyre = new Gyre(List.of("-jar", System.getProperty("gyre.jar")), "echo", "--port", "0")) {
            assertThat(gyre.readyLine()).contains("(" + Transport.auto() + ", ");
            assertThat(gyre.exchange("hello\n\u00ff\n")).isEqualTo("hello\n");
            gyre.terminate();
            assertThat(gyre.result().errors())
                    .singleElement()
                    .asString()
                    .startsWith("gyre: ")
                    .contains("not valid UTF-8");
        }
    }
}
