package io.gyre.transport;

import static io.gyre.transport.Rig.ANY_PORT;
import static java.net.StandardProtocolFamily.INET;
import static java.net.StandardProtocolFamily.UNIX;
import static java.net.StandardSocketOptions.IP_MULTICAST_TTL;
import static java.net.StandardSocketOptions.IP_TOS;
import static java.net.StandardSocketOptions.SO_BROADCAST;
import static java.net.StandardSocketOptions.SO_SNDBUF;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.buffer.Bytes;
import io.gyre.driver.ListeningSocket;
import io.gyre.driver.PacketSocket;
import io.gyre.driver.PacketSocket.Packet;
import io.gyre.driver.StreamSocket;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import jdk.net.ExtendedSocketOptions;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The same misuse gives exactly the same kind of exception on every transport. */
@EnabledOnOs(OS.LINUX)
class MisuseTest extends SeamSuite {
    private final SoftAssertions softly = new SoftAssertions();

    @TempDir
    Path directory;

    @AfterEach
    void report() {
        softly.assertAll();
    }

    private void refused(Class<? extends Throwable> type, String words, ThrowingCallable misuse) {
        Throwable thrown = catchThrowable(misuse);
        softly.assertThat(thrown == null ? null : thrown.getClass()).as(words).isEqualTo(type);
        softly.assertThat(String.valueOf(thrown)).contains(words);
    }

    private UnixDomainSocketAddress unix(String name) {
        return UnixDomainSocketAddress.of(directory.resolve(name));
    }

    private UnixDomainSocketAddress unixOfLength(int bytes) {
        return unix("s".repeat(bytes - directory.toString().length() - 1));
    }

    private void connect(ProtocolFamily family, SocketAddress remote) throws IOException {
        connect(rig.stream(family), remote);
    }

    private void connect(StreamProbe probe, SocketAddress remote) throws IOException {
        probe.socket.connect(remote);
        rig.until(() -> !probe.events.isEmpty());
        if (!probe.failures.isEmpty()) {
            throw probe.failures.getFirst();
        }
    }

    @Test
    void unixPaths() throws IOException {
        rig.listen(UNIX, unixOfLength(106));
        connect(UNIX, unixOfLength(106));
        refused(SocketException.class, "too long: over 107 bytes", () -> rig.listen(UNIX, unixOfLength(108)));
        refused(SocketException.class, "too long: over 107 bytes", () -> connect(UNIX, unixOfLength(108)));
        refused(SocketException.class, "the path is empty", () -> rig.listen(UNIX, UnixDomainSocketAddress.of("")));
        refused(SocketException.class, "the path is empty", () -> connect(UNIX, UnixDomainSocketAddress.of("")));
        refused(BindException.class, "bind to", () -> rig.listen(UNIX, unix("missing/s")));
        refused(SocketException.class, "connect to", () -> connect(UNIX, unix("missing")));
        Files.createFile(directory.resolve("file"));
        refused(ConnectException.class, "connect to", () -> connect(UNIX, unix("file")));
        refused(BindException.class, "bind to", () -> rig.listen(UNIX, unix("file/s")));
    }

    @Test
    void theLongestUnixPathNeedsANativeTransport() throws IOException {
        UnixDomainSocketAddress longest = unixOfLength(107);
        if (transport.name().equals("nio")) {
            refused(SocketException.class, "or use a native transport", () -> rig.listen(UNIX, longest));
            refused(SocketException.class, "or use a native transport", () -> connect(UNIX, longest));
        } else {
            assertThat(rig.listen(UNIX, longest).socket.localAddress()).isEqualTo(longest);
            connect(UNIX, longest);
        }
    }

    @Test
    void aUnixSocketThatThisUserMayNotWriteTo() throws IOException {
        rig.listen(UNIX, unix("s"));
        Files.setPosixFilePermissions(directory.resolve("s"), Set.of());
        assumeFalse(Files.isWritable(directory.resolve("s")), "root may write to any file");
        refused(BindException.class, "Permission denied", () -> connect(UNIX, unix("s")));
    }

    @Test
    void aUnixSocketForDatagramsIsNotAFullBacklog() throws IOException {
        // Java cannot make such a socket.
        String script = "import socket, sys; s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); s.bind('s');"
                + " print(flush=True); sys.stdin.read()";
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/python3")), "python3 is not installed");
        Process owner = new ProcessBuilder("/usr/bin/python3", "-c", script)
                .directory(directory.toFile())
                .start();
        try {
            assertThat(owner.getInputStream().read()).isEqualTo('\n');
            refused(SocketException.class, "Protocol wrong type", () -> connect(UNIX, unix("s")));
        } finally {
            owner.destroy();
        }
    }

    @Test
    void aStaleSocketFile() throws IOException {
        ServerSocketChannel.open(UNIX).bind(unix("s")).close();
        refused(BindException.class, "a server that no longer runs, delete it", () -> rig.listen(UNIX, unix("s")));
        refused(ConnectException.class, "connect to", () -> connect(UNIX, unix("s")));
        assertThat(directory.resolve("s")).exists();
    }

    @Test
    void aFullUnixBacklog() throws IOException {
        rig.own(ServerSocketChannel.open(UNIX)).bind(unix("s"), 1);
        refused(ConnectException.class, "the listener's backlog is full", () -> {
            for (int i = 0; i < 10; i++) {
                connect(UNIX, unix("s"));
            }
        });
    }

    @Test
    void aSocketThatWouldConnectToItselfIsRefusedAndLeavesThePortFree() throws IOException {
        StreamProbe probe = rig.stream(INET);
        probe.socket.bind(ANY_PORT);
        SocketAddress own = probe.socket.localAddress();
        refused(ConnectException.class, "Connection refused", () -> connect(probe, own));
        probe.socket.close();
        rig.until(() -> probe.closed);
        rig.stream(INET).socket.bind(own);
    }

    @Test
    void addresses() throws IOException {
        ListeningSocket listener = rig.listen(INET, ANY_PORT).socket;
        refused(BindException.class, "already bound", () -> listener.bind(ANY_PORT));
        refused(BindException.class, "bind to", () -> rig.listen(INET, listener.localAddress()));
        refused(SocketException.class, "cannot use the address", () -> connect(INET, unix("s")));
        refused(SocketException.class, "cannot use the address", () -> rig.listen(UNIX, ANY_PORT));
        InetSocketAddress unresolved = InetSocketAddress.createUnresolved("localhost", 1);
        refused(UnknownHostException.class, "unresolved", () -> connect(INET, unresolved));
        refused(ConnectException.class, "connect to", () -> connect(INET, ANY_PORT));
    }

    @Test
    void options() throws IOException {
        StreamSocket stream = rig.pair().ours().socket;
        PacketSocket packets = rig.ownSocket(rig.network.openPacket(INET));
        StreamSocket local = rig.stream(UNIX).socket;
        refused(IllegalArgumentException.class, "SO_SNDBUF", () -> stream.setOption(SO_SNDBUF, -1));
        refused(IllegalArgumentException.class, "IP_TOS", () -> stream.setOption(IP_TOS, 256));
        refused(IllegalArgumentException.class, "IP_MULTICAST_TTL", () -> packets.setOption(IP_MULTICAST_TTL, 256));
        refused(UnsupportedOperationException.class, "SO_BROADCAST", () -> stream.setOption(SO_BROADCAST, true));
        var idle = ExtendedSocketOptions.TCP_KEEPIDLE;
        refused(IllegalArgumentException.class, "TCP_KEEPIDLE", () -> stream.setOption(idle, -1));
        refused(SocketException.class, "TCP_KEEPIDLE", () -> stream.setOption(idle, 0));
        var napi = ExtendedSocketOptions.SO_INCOMING_NAPI_ID;
        refused(SocketException.class, "SO_INCOMING_NAPI_ID", () -> stream.setOption(napi, 1));
        var credentials = ExtendedSocketOptions.SO_PEERCRED;
        refused(UnsupportedOperationException.class, "SO_PEERCRED", () -> stream.getOption(credentials));
        refused(SocketException.class, "SO_PEERCRED", () -> local.getOption(credentials));
        stream.close();
        rig.settle();
        refused(ClosedChannelException.class, "Closed", () -> stream.setOption(SO_SNDBUF, 1));
        refused(ClosedChannelException.class, "Closed", stream::localAddress);
    }

    @Test
    void sends() throws IOException {
        refused(NoSuchFileException.class, "missing", () -> rig.driver.openFile(directory.resolve("missing")));
        refused(FileSystemException.class, "not a regular file", () -> rig.driver.openFile(directory));

        PacketSocket packets = new PacketProbe(rig, INET, ANY_PORT).socket;
        InetSocketAddress own = (InetSocketAddress) packets.localAddress();
        refused(SocketException.class, "send to", () -> packets.send(List.of(packet(1, null))));
        refused(SocketException.class, "send to", () -> packets.send(List.of(packet(65_508, own))));
        refused(SocketException.class, "send to", () -> packets.send(List.of(packet(70_000, own))));
        refused(SocketException.class, "send to", () -> packets.send(List.of(packet(1, ANY_PORT))));
        refused(SocketException.class, "connect to", () -> packets.connect(ANY_PORT));
    }

    private static Packet packet(int bytes, InetSocketAddress target) {
        return new Packet(Bytes.copyOf(new byte[bytes]), target);
    }
}
