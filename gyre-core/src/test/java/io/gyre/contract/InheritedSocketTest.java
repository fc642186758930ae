package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoopGroup;
import io.gyre.transport.ChildJvm;
import io.gyre.transport.Descriptor;
import io.gyre.transport.TestTransports;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** A JVM that systemd's own tool starts at the first connection, as systemd would. */
@EnabledOnOs(OS.LINUX)
class InheritedSocketTest {
    private static final Path ACTIVATE = Path.of("/usr/bin/systemd-socket-activate");

    @BeforeAll
    static void needsTheTool() {
        assumeTrue(
                Files.isExecutable(ACTIVATE) || Boolean.getBoolean("gyre.test.requireTools"),
                ACTIVATE + " is not installed");
    }

    private static Future<String> start(Class<?> main, String... options) {
        List<String> wrapper = new ArrayList<>(List.of(ACTIVATE.toString()));
        wrapper.addAll(List.of(options));
        return Rig.inBackground(() -> ChildJvm.run(wrapper, main, ChildJvm.NATIVE_ACCESS));
    }

    private static String greetingAt(Path path) throws IOException {
        // The file comes a moment before the socket listens.
        Rig.until(path + " listens", () -> listens(path));
        try (Peer peer = new Peer(SocketChannel.open(UnixDomainSocketAddress.of(path)))) {
            return peer.readLine();
        }
    }

    private static boolean listens(Path path) {
        try (var sockets = Files.lines(Path.of("/proc/net/unix"), ISO_8859_1)) {
            return sockets.anyMatch(line -> line.endsWith(" " + path) && line.contains(" 00010000 "));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Greets one connection with a name. */
    private static void serveOnce(Transport transport, Descriptor listener, String name) throws Exception {
        try (listener;
                var group =
                        EventLoopGroup.builder().threads(1).transport(transport).build()) {
            var greeted = group.next().<Boolean>newPromise();
            Server server = await(new ServerBootstrap()
                    .group(group)
                    .maxConnections(1)
                    .childPipeline(p -> {
                        var channel = p.add(Codecs.lines()).handle((_, _) -> {});
                        greeted.succeed(channel.write(name));
                        return channel;
                    })
                    .adopt(listener));
            await(greeted);
            await(server.close());
        }
    }

    @Test
    void eachNamedSocketIsServed(@TempDir Path directory) throws Exception {
        List<String> names = nativeTransports().stream().map(Transport::name).toList();
        assumeTrue(!names.isEmpty(), "no native transport works here");
        List<String> options = new ArrayList<>(List.of("--fdname=" + String.join(":", names.reversed())));
        names.reversed().forEach(name -> options.add("--listen=" + directory.resolve(name)));
        Future<String> child = start(Named.class, options.toArray(String[]::new));
        for (String name : names) {
            assertThat(greetingAt(directory.resolve(name))).isEqualTo(name);
        }
        assertThat(child.get()).contains("inherited " + names.size());
    }

    private static List<Transport> nativeTransports() {
        return TestTransports.real().stream()
                .filter(each -> !each.name().equals("nio"))
                .toList();
    }

    static final class Named {
        private Named() {}

        public static void main(String[] arguments) throws Exception {
            System.out.println("inherited " + Descriptor.inherited().size());
            for (Transport transport : nativeTransports()) {
                serveOnce(transport, Descriptor.inherited(transport.name()).getFirst(), transport.name());
                assertThatThrownBy(() -> serveOnce(transport, Descriptor.standardInput(), ""))
                        .hasMessage("adopting descriptor 0 failed: it is not a socket");
            }
        }
    }

    @Test
    void nioServesStandardInput(@TempDir Path directory) throws Exception {
        Path path = directory.resolve("s");
        Future<String> child = start(OnNio.class, "--listen=" + path, "sh", "-c", "exec \"$@\" <&3", "sh");
        assertThat(greetingAt(path)).isEqualTo("nio");
        child.get();
    }

    static final class OnNio {
        private OnNio() {}

        public static void main(String[] arguments) throws Exception {
            serveOnce(Transport.named("nio"), Descriptor.standardInput(), "nio");
        }
    }
}
