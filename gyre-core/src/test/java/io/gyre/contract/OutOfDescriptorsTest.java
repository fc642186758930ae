package io.gyre.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.transport.ChildJvm;
import io.gyre.transport.TestTransports;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A server in a JVM of its own, whose few descriptors run out. */
class OutOfDescriptorsTest {
    @Test
    @EnabledOnOs(OS.LINUX)
    void theListenerNeitherSpinsNorFloodsTheLogAndServesAgain() throws Exception {
        List<String> limited = List.of("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh");
        assertThat(ChildJvm.run(limited, Child.class, ChildJvm.NATIVE_ACCESS).lines())
                .filteredOn(line -> line.endsWith(" recovered"))
                .hasSameSizeAs(TestTransports.real());
    }

    static final class Child {
        private Child() {}

        public static void main(String[] arguments) throws Exception {
            for (Transport transport : TestTransports.real()) {
                try (var rig = new Rig(transport)) {
                    exhaust(rig);
                }
                System.out.println(transport + " recovered");
            }
        }

        private static void exhaust(Rig rig) throws Exception {
            Server server = rig.serve(p -> p.handle(Channel::write));
            Peer early = rig.connect(server);
            early.expectEcho("before");
            Rig.expectIdle(rig.loop());
            loadClassesThatLog(rig);

            SocketChannel late = rig.own(SocketChannel.open());
            List<FileChannel> hoard = new ArrayList<>();
            try {
                while (hoard.size() < 1000) {
                    hoard.add(FileChannel.open(Path.of("/dev/null")));
                }
            } catch (IOException exhausted) {
                late.connect(server.localAddress());
            }
            Rig.until("accepting has failed", () -> rig.logged().size() > 1);
            for (int i = 0; i < 3; i++) {
                Rig.expectIdle(rig.loop());
                early.expectEcho("meanwhile");
            }
            for (FileChannel file : hoard) {
                file.close();
            }
            new Peer(late).expectEcho("after");
            assertThat(rig.logged()).hasSize(2);
        }

        /** From a directory, unlike from a jar, loading a class takes a descriptor. */
        private static void loadClassesThatLog(Rig rig) throws Exception {
            var taken = rig.listen().getLocalAddress();
            var refused =
                    rig.server().childPipeline(p -> p.handle(Channel::write)).bind(taken);
            Rig.until("the bind has failed", refused::isDone);
            rig.loop().execute(() -> {
                throw new IllegalStateException("a first entry");
            });
            Rig.until("it is logged", () -> rig.logged().size() == 1);
        }
    }
}
