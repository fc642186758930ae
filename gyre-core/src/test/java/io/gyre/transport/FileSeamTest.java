package io.gyre.transport;

import static io.gyre.transport.Rig.pattern;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.driver.OpenFile;
import io.gyre.transport.Rig.Pair;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileSeamTest extends SeamSuite {
    @TempDir
    Path directory;

    private OpenFile fileWith(byte[] data, long position) throws IOException {
        Path path = directory.resolve("data.region");
        try (FileChannel channel = FileChannel.open(path, CREATE_NEW, WRITE, SPARSE)) {
            assertThat(channel.write(ByteBuffer.wrap(data), position)).isEqualTo(data.length);
        }
        OpenFile file = rig.driver.openFile(path);
        rig.own(file::close);
        return file;
    }

    @Test
    void sendsARegionLargerThanTheSocketHoldsFromPastFourGibibytes() throws IOException {
        long start = 5L << 30;
        byte[] data = pattern(6 << 20);
        OpenFile file = fileWith(data, start);
        assertThat(file.size()).isEqualTo(start + data.length);

        Pair pair = rig.pair();
        pair.ours().sendFile(file, start + 7, data.length - 20);
        assertThat(rig.read(pair.peer(), data.length - 20)).isEqualTo(Arrays.copyOfRange(data, 7, data.length - 13));
        rig.until(() -> pair.ours().unsent == 0);
        pair.ours().socket.shutdownOutput();
        rig.expectEnd(pair.peer());
    }

    @Test
    void aFileThatEndsTooSoonIsSentAndThenFails() throws IOException {
        Pair pair = rig.pair();
        pair.ours().sendFile(fileWith(pattern(100), 0), 0, 101);
        assertThat(pair.ours().awaitFailure()).isInstanceOf(EOFException.class).hasMessageContaining("data.region");
        assertThat(rig.read(pair.peer(), 100)).isEqualTo(pattern(100));
    }

    @Test
    void anInterruptDoesNotCloseTheFile() throws IOException {
        Pair pair = rig.pair();
        OpenFile file = fileWith(pattern(100), 0);
        Thread.currentThread().interrupt();
        pair.ours().sendFile(file, 0, 100);
        Thread.interrupted();
        assertThat(rig.read(pair.peer(), 100)).isEqualTo(pattern(100));
    }

    @Test
    void refusesWhatIsNotARegularFile() {
        assertThatThrownBy(() -> rig.driver.openFile(directory.resolve("missing")))
                .isInstanceOf(NoSuchFileException.class);
        assertThatThrownBy(() -> rig.driver.openFile(directory)).hasMessageContaining("not a regular file");
    }
}
