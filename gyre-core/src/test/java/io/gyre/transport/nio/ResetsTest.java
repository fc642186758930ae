package io.gyre.transport.nio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.gyre.driver.ConnectionResetException;
import io.gyre.transport.ChildJvm;
import io.gyre.transport.Rig;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ResetsTest {
    @Test
    void aResetIsRecognisedInAnotherLanguage() throws Exception {
        String printed = ChildJvm.run(List.of("env", "LC_ALL=C.UTF-8", "LANGUAGE=de"), Send.class);
        assumeFalse(printed.contains("Broken pipe"), "the C library has no German messages here");
        assertThat(printed.lines())
                .hasSize(2)
                .allMatch(line -> line.startsWith(ConnectionResetException.class.getName()));
    }

    public static final class Send {
        private Send() {}

        public static void main(String[] arguments) throws IOException {
            try (Rig rig = new Rig(Transport.named("nio"))) {
                Rig.Pair pair = rig.pair();
                pair.peer().setOption(StandardSocketOptions.SO_LINGER, 0).close();
                for (int i = 0; i < 2; i++) {
                    pair.ours().send(Rig.pattern(1));
                    // As ASCII, whatever the encodings of the two JVMs.
                    System.out.println(pair.ours().awaitFailure().toString().replaceAll("\\P{ASCII}", "?"));
                }
            }
        }
    }

    @Test
    void learnsTheSystemsWordsForBothKindsOfReset() throws IOException {
        assertThat(Resets.provoke())
                .hasSize(2)
                .doesNotHaveDuplicates()
                .allMatch(words -> Resets.isReset(new IOException(words)));
        assertThat(Resets.isReset(new IOException("Connection timed out"))).isFalse();
    }
}
