package io.gyre.transport;

import static java.net.StandardProtocolFamily.UNIX;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.driver.OpenFile;
import io.gyre.transport.socket.PathBytes;
import java.io.IOException;
import java.net.BindException;
import java.net.URI;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names that the locale cannot decode, which a directory listing or a peer can still produce. */
@EnabledOnOs(OS.LINUX)
class PathSeamTest {
    @Test
    void anyNameSurvivesTheRoundTrip() {
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < 500; i++) {
            byte[] name = new byte[1 + random.nextInt(8)];
            for (int at = 0; at < name.length; at++) {
                name[at] = (byte) random.nextInt('/' + 1, 256);
            }
            assertThat(PathBytes.of(PathBytes.toPath(name))).isEqualTo(name);
        }
        for (String name : List.of("", "/", "/tmp", "tmp", "../a/./b", "a+b %20?#")) {
            assertThat(PathBytes.of(Path.of(name))).isEqualTo(name.getBytes(US_ASCII));
            assertThat(PathBytes.toPath(name.getBytes(US_ASCII))).isEqualTo(Path.of(name));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"C", "C.UTF-8"})
    void filesAndSocketsKeepTheirNames(String locale, @TempDir Path directory) throws Exception {
        String printed = ChildJvm.run(
                List.of("env", "LC_ALL=" + locale), Names.class, ChildJvm.NATIVE_ACCESS, "-Ddirectory=" + directory);
        for (Transport transport : TestTransports.real()) {
            assertThat(printed).contains("passed on " + transport);
        }
    }

    public static final class Names {
        private static final Path DIRECTORY = Path.of(System.getProperty("directory"));
        private static final boolean ASCII_ONLY = System.getenv("LC_ALL").equals("C");

        private Names() {}

        public static void main(String[] arguments) throws Exception {
            for (Transport transport : TestTransports.real()) {
                boolean jdkRefuses = ASCII_ONLY && transport.name().equals("nio");
                try (Rig rig = new Rig(transport)) {
                    sendsTheFile(rig);
                    listens(rig, jdkRefuses);
                }
                System.out.println("passed on " + transport);
            }
            // Last, since the JDK leaks a descriptor here that a rig would notice.
            for (Transport transport : TestTransports.real()) {
                survivesANamedPeer(
                        new Rig(transport), ASCII_ONLY && transport.name().equals("nio"));
            }
        }

        /** The byte 0xE9 alone is neither ASCII nor UTF-8. */
        private static Path undecodable(String name) {
            return Path.of(URI.create(DIRECTORY.toUri() + name + "%E9"));
        }

        private static void sendsTheFile(Rig rig) throws IOException {
            Files.write(DIRECTORY.resolve("file?"), new byte[10]);
            OpenFile file = rig.driver.openFile(Files.write(undecodable("file"), Rig.pattern(10)));
            rig.own(file::close);
            Rig.Pair pair = rig.pair();
            pair.ours().sendFile(file, 0, 10);
            assertThat(rig.read(pair.peer(), 10)).isEqualTo(Rig.pattern(10));
        }

        private static void listens(Rig rig, boolean jdkRefuses) throws IOException {
            UnixDomainSocketAddress address = UnixDomainSocketAddress.of(undecodable("socket"));
            if (jdkRefuses) {
                assertThatThrownBy(() -> rig.listen(UNIX, address))
                        .isInstanceOf(BindException.class)
                        .hasMessageContaining("UTF-8 locale");
            } else {
                ListenerProbe listener = rig.listen(UNIX, address);
                assertThat(listener.socket.localAddress()).isEqualTo(address);
                rig.stream(UNIX).socket.connect(address);
                rig.until(() -> listener.accepted.size() == 1);
                listener.socket.close();
                rig.until(() -> listener.closed);
            }
            assertThat(Files.exists(address.getPath()))
                    .as("the socket file exists")
                    .isFalse();
        }

        private static void survivesANamedPeer(Rig rig, boolean jdkLosesIt) throws IOException {
            ListenerProbe listener = rig.listen(UNIX, UnixDomainSocketAddress.of(DIRECTORY.resolve("listener")));
            try (Rig client = new Rig(Transport.named("epoll"))) {
                StreamProbe named = client.stream(UNIX);
                named.socket.bind(UnixDomainSocketAddress.of(undecodable("peer")));
                named.socket.connect(listener.socket.localAddress());
            }
            Files.delete(undecodable("peer"));
            SocketChannel.open(listener.socket.localAddress()).close();
            rig.until(() -> listener.accepted.size() == (jdkLosesIt ? 1 : 2));
            rig.settle();
            assertThat(listener.events).containsExactly("accepted");
            rig.driver.close();
        }
    }
}
