package io.gyre.transport.posix;

import static io.gyre.transport.Rig.pattern;
import static java.net.StandardProtocolFamily.UNIX;
import static java.net.StandardSocketOptions.SO_LINGER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.internal.Segment;
import io.gyre.driver.ConnectionResetException;
import io.gyre.driver.SpliceTarget;
import io.gyre.driver.StreamSocket;
import io.gyre.transport.Rig;
import io.gyre.transport.Rig.Pair;
import io.gyre.transport.Transport;
import io.gyre.transport.socket.RawStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class SplicerTest {
    private final ByteArrayOutputStream leftOver = new ByteArrayOutputStream();
    private Rig rig;
    private PosixTransfers transfers;
    private Pair source;
    private Target target;

    private static final class Target implements SpliceTarget {
        private final Pair pair;
        private int taken;
        private IOException failure;

        Target(Pair pair) {
            this.pair = pair;
        }

        @Override
        public StreamSocket socket() {
            return pair.ours().socket;
        }

        @Override
        public void took(int bytes) {
            taken += bytes;
        }

        @Override
        public void sendFailed(IOException cause) {
            failure = cause;
        }
    }

    @BeforeEach
    void open() throws IOException {
        rig = new Rig(Transport.named("epoll"));
        transfers = new PosixTransfers(rig.pool);
        source = rig.pair();
        target = new Target(rig.pair());
    }

    @AfterEach
    void close() throws IOException {
        transfers.close();
        rig.close();
    }

    private boolean splice() throws IOException {
        return transfers.splice(((RawStream) source.ours().socket).raw(), target, this::keep);
    }

    private void keep(Segment rest) {
        byte[] bytes = new byte[rest.length()];
        rest.memory.get(rest.head, bytes);
        rest.release();
        leftOver.writeBytes(bytes);
    }

    private static void reset(Pair pair) throws IOException {
        pair.peer().setOption(SO_LINGER, 0).close();
    }

    @Test
    void passesAReadToTheTarget() throws IOException {
        byte[] bytes = pattern(20_000);
        rig.write(source.peer(), bytes);
        rig.until(() -> splice() && target.taken == bytes.length);
        assertThat(rig.read(target.pair.peer(), bytes.length)).isEqualTo(bytes);
        assertThat(leftOver.size()).isZero();
        assertThat(splice()).as("a splice with no input").isFalse();
    }

    @Test
    void whatAFullTargetRefusesIsHandedOverAndNeverReachesTheNextTarget() throws IOException {
        byte[] bytes = pattern(16 << 20);
        ByteBuffer unsent = ByteBuffer.wrap(bytes);
        rig.until(() -> source.peer().write(unsent) >= 0 && splice() && leftOver.size() > 0);
        int taken = target.taken;
        int read = taken + leftOver.size();
        assertThat(target.failure).isNull();
        assertThat(rig.read(target.pair.peer(), taken)).isEqualTo(Arrays.copyOf(bytes, taken));
        assertThat(leftOver.toByteArray()).isEqualTo(Arrays.copyOfRange(bytes, taken, read));

        target = new Target(rig.pair());
        rig.until(() -> source.peer().write(unsent) >= 0 && splice());
        assertThat(rig.read(target.pair.peer(), target.taken))
                .isNotEmpty()
                .isEqualTo(Arrays.copyOfRange(bytes, read, read + target.taken));
    }

    @Test
    void aTargetsResetIsReportedAndLosesNoInput() throws IOException {
        reset(target.pair);
        byte[] bytes = pattern(1000);
        rig.until(() -> {
            rig.write(source.peer(), bytes);
            rig.until(this::splice);
            return target.failure != null;
        });
        assertThat(target.failure).isInstanceOf(ConnectionResetException.class);
        assertThat(leftOver.toByteArray()).isEqualTo(bytes);
    }

    @Test
    void aSourcesResetComesBehindItsInput() throws IOException {
        byte[] bytes = pattern(1000);
        rig.write(source.peer(), bytes);
        reset(source);
        assertThatThrownBy(() -> rig.until(() -> splice() && target.taken > bytes.length))
                .isInstanceOf(ConnectionResetException.class);
        assertThat(rig.read(target.pair.peer(), bytes.length)).isEqualTo(bytes);
    }

    @Test
    void urgentDataAndTheEndAreLeftToAReceive() throws IOException {
        rig.write(source.peer(), new byte[] {1, 2});
        source.peer().socket().sendUrgentData(99);
        rig.write(source.peer(), new byte[] {3, 4});
        source.peer().shutdownOutput();
        rig.until(this::splice);
        assertThat(splice()).isFalse();
        assertThat(rig.read(target.pair.peer(), 2)).containsExactly(1, 2);
        assertThat(source.ours().receive(2)).containsExactly(3, 4);
        rig.until(() -> source.ours().inputEnded);
    }

    @Test
    void onlyATcpSocketOfOurOwnCanSplice(@TempDir Path directory) throws IOException {
        Pair unix = rig.pair(UNIX, UnixDomainSocketAddress.of(directory.resolve("s")));
        assertThat(unix.ours().socket.canSplice()).isFalse();
        assertThat(source.ours().socket.canSplice()).isTrue();
        Scratch.closeDescriptor(source.ours().socket.share());
        assertThat(source.ours().socket.canSplice()).isFalse();
    }
}
