package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Server;
import io.gyre.codec.Codecs;
import io.gyre.transport.AbstractUnixAddress;
import java.net.BindException;
import java.net.ConnectException;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
class AbstractAddressTest {
    private static AbstractUnixAddress unique() {
        return AbstractUnixAddress.of("gyre-test-" + UUID.randomUUID());
    }

    private static Server echo(Rig rig, SocketAddress address) throws Exception {
        return await(rig.server()
                .childPipeline(p -> p.add(Codecs.lines()).handle(Channel::write))
                .bind(address));
    }

    private static Channel<String> connect(Bootstrap client, SocketAddress address, Handler<String, String> handler)
            throws Exception {
        return await(client.<String>pipeline(p -> p.add(Codecs.lines()).handle(handler))
                .connect(address));
    }

    @OnEachTransport
    void aNameServesUntilItsListenerCloses(Rig rig) throws Exception {
        AbstractUnixAddress address = unique();
        if (!Features.isNative(rig)) {
            assertThatThrownBy(() -> echo(rig, address)).hasMessageContaining("nio transport has no abstract");
            assertThatThrownBy(() -> connect(rig.client(), address, (_, _) -> {}))
                    .hasMessageContaining("nio transport has no abstract");
            return;
        }
        Server server = echo(rig, address);
        assertThat(server.localAddress()).isEqualTo(address);
        // The kernel's list shows the name as other programs must give it, with no padding behind.
        assertThat(Files.readString(Path.of("/proc/net/unix"), StandardCharsets.ISO_8859_1)
                        .contains(" " + address + "\n"))
                .isTrue();
        assertThatThrownBy(() -> echo(rig, address)).isInstanceOf(BindException.class);

        var probe = new Probe<String, String>(rig.loop());
        Channel<String> client = connect(rig.client(), address, probe);
        client.write("hello");
        probe.expect("hello");
        assertThat(client.remoteAddress()).isEqualTo(address);

        await(client.close());
        await(server.close());
        assertThatThrownBy(() -> connect(rig.client(), address, (_, _) -> {}))
                .isInstanceOf(ConnectException.class)
                .hasMessageContaining(address.toString());
        until("the accepted end has closed", () -> server.connections() == 0);
        assertThat(echo(rig, address).localAddress()).isEqualTo(address);
    }

    @OnEachTransport
    void aClientsNameMayHaveAnyBytesAndIsHiddenFromAListenerOnAPath(Rig rig, @TempDir Path directory) throws Exception {
        assumeTrue(Features.isNative(rig), "needs a native transport");
        for (SocketAddress address : List.of(unique(), UnixDomainSocketAddress.of(directory.resolve("s")))) {
            var name = AbstractUnixAddress.of(
                    Bytes.copyOf(Arrays.copyOf(unique().name().toByteArray(), 107)));
            var accepted = new Probe<Buffer, Buffer>(rig.loop());
            await(rig.server().childPipeline(p -> p.handle(accepted)).bind(address));
            assertThat(connect(rig.client().localAddress(name), address, (_, _) -> {})
                            .localAddress())
                    .isEqualTo(name);
            assertThat(accepted.channel().remoteAddress())
                    .isEqualTo(address instanceof AbstractUnixAddress ? name : UnixDomainSocketAddress.of(""));
        }
    }

    @Test
    void aNameIsBoundedAndStaysOnOneLine() {
        assertThatThrownBy(() -> AbstractUnixAddress.of("é".repeat(54))).hasMessageContaining("107 bytes, not 108");
        assertThat(AbstractUnixAddress.of("a\nb\0")).hasToString("@a?b?");
    }
}
