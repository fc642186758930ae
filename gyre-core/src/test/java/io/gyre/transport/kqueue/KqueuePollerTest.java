package io.gyre.transport.kqueue;

import static java.net.StandardProtocolFamily.INET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.driver.StreamSocket;
import io.gyre.transport.ListenerProbe;
import io.gyre.transport.Rig;
import io.gyre.transport.internal.Networks;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class KqueuePollerTest {
    @Test
    void aFailedChangeFailsTheAttachAndLeavesTheSocketUsable() throws IOException {
        EmulatedKqueue system = new EmulatedKqueue();
        try (Rig rig = new Rig(Networks.transport(new KqueueNetwork(system)))) {
            ListenerProbe listener = rig.listen(INET, Rig.ANY_PORT);
            SocketChannel peer = rig.peer(listener.socket.localAddress());
            rig.write(peer, Rig.pattern(10));
            rig.until(() -> !listener.accepted.isEmpty());
            StreamSocket accepted = listener.accepted.getFirst();

            system.failNextWriteFilter = true;
            assertThatThrownBy(() -> rig.attach(accepted)).hasMessage("kevent failed: Cannot allocate memory");
            rig.settle();
            assertThat(rig.attach(accepted).receive(10)).isEqualTo(Rig.pattern(10));
        }
    }
}
