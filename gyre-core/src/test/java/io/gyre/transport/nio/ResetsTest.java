package io.gyre.transport.nio;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ResetsTest {
    @Test
    void learnsTheSystemsWordsForBothKindsOfReset() throws IOException {
        assertThat(Resets.provoke())
                .hasSize(2)
                .doesNotHaveDuplicates()
                .allMatch(words -> Resets.isReset(new IOException(words)));
        assertThat(Resets.isReset(new IOException("Connection timed out"))).isFalse();
    }
}
