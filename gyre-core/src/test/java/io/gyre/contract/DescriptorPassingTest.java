package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.transport.TransportOptions.PASS_DESCRIPTORS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gyre.channel.Channel;
import io.gyre.channel.Server;
import io.gyre.codec.Codecs;
import io.gyre.transport.ChildJvm;
import io.gyre.transport.Descriptor;
import io.gyre.transport.TestTransports;
import io.gyre.transport.Transport;
import java.io.IOException;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Each test also shows that no descriptor is leaked, as the rig checks that. */
@EnabledOnOs(OS.LINUX)
class DescriptorPassingTest {
    private static Channel<String> connect(Rig rig, Path directory, boolean takes, Probe<String, String> receiver)
            throws Exception {
        var address =
                UnixDomainSocketAddress.of(directory.resolve(rig.transport().name()));
        await(rig.server()
                .childOption(PASS_DESCRIPTORS, takes)
                .childPipeline(p -> p.add(Codecs.lines()).handle(receiver))
                .bind(address));
        return await(rig.client()
                .option(PASS_DESCRIPTORS, true)
                .<String>pipeline(p -> p.add(Codecs.lines()).handle((_, _) -> {}))
                .connect(address));
    }

    private static Descriptor anySocket(Rig rig) throws Exception {
        Server server = rig.serve(p -> p.handle(Channel::write));
        return rig.own(await(server.descriptor()));
    }

    /** Names the socket behind a descriptor, whichever copy that is. */
    private static String identity(Descriptor descriptor) throws IOException {
        return Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor.number()))
                .toString();
    }

    private static void send(Channel<String> channel, Descriptor descriptor, int copies, String line) throws Exception {
        await(channel.loop().submit(() -> {
            for (int i = 0; i < copies; i++) {
                channel.attachDescriptor(descriptor);
            }
            return channel.write(line);
        }));
    }

    @OnEachTransport
    void eachArrivesInOrderAndNoLaterThanItsMessage(Rig rig, @TempDir Path directory) throws Exception {
        List<String> arrived = new ArrayList<>();
        var receiver = new Probe<String, String>(rig.loop()).whenMessage((channel, line) -> {
            for (int count = line.charAt(0) - '0'; count > 0; count--) {
                try (Descriptor taken = channel.takeDescriptor()) {
                    arrived.add(identity(taken));
                }
            }
        });
        if (!Features.isNative(rig)) {
            assertThatThrownBy(() -> connect(rig, directory, true, receiver))
                    .hasMessageContainingAll("nio", "PASS_DESCRIPTORS");
            return;
        }
        Channel<String> sender = connect(rig, directory, true, receiver);
        List<Descriptor> sockets = List.of(anySocket(rig), anySocket(rig), anySocket(rig));
        List<String> sent = new ArrayList<>();
        List<String> lines = new ArrayList<>();
        Random random = new Random(1);
        // The first half finds the socket full, and the second half a receiver that keeps up.
        receiver.channel().pause();
        for (int i = 0; i < 100; i++) {
            if (i == 50) {
                receiver.channel().resume();
            }
            Descriptor socket = sockets.get(random.nextInt(sockets.size()));
            int copies = random.nextInt(3);
            lines.add(copies + "x".repeat(random.nextInt(5) == 0 ? 100_000 : 0));
            send(sender, socket, copies, lines.getLast());
            sent.addAll(Collections.nCopies(copies, identity(socket)));
        }
        receiver.expect(lines.toArray());
        assertThat(await(rig.loop().submit(() -> arrived))).isEqualTo(sent);
        assertThat(await(rig.loop().submit(receiver.channel()::takeDescriptor))).isNull();
    }

    @OnEachTransport
    void aReceiverThatHasNotAskedGetsTheBytesAlone(Rig rig, @TempDir Path directory) throws Exception {
        assumeTrue(Features.isNative(rig), "needs a native transport");
        var receiver = new Probe<String, String>(rig.loop());
        Channel<String> sender = connect(rig, directory, false, receiver);
        send(sender, anySocket(rig), 2, "gift");
        sender.write("behind it");
        receiver.expect("gift", "behind it");
        Channel<String> channel = receiver.channel();
        assertThatThrownBy(() -> await(rig.loop().submit(channel::takeDescriptor)))
                .hasMessageContaining("set PASS_DESCRIPTORS in its bootstrap");
        assertThatThrownBy(() -> await(rig.loop().submit(() -> {
                    channel.setOption(PASS_DESCRIPTORS, true);
                    return null;
                })))
                .hasMessageContaining("before anything is read");
    }

    @OnEachTransport
    void tcpCannotPassThem(Rig rig) {
        assertThatThrownBy(() -> rig.bind(
                        rig.server().childOption(PASS_DESCRIPTORS, true).childPipeline(p -> p.handle(Channel::write))))
                .hasMessageContaining("no option PASS_DESCRIPTORS");
    }

    @OnEachTransport
    void bothQueuesAreBoundedAndCloseWithTheirChannels(Rig rig, @TempDir Path directory) throws Exception {
        assumeTrue(Features.isNative(rig), "needs a native transport");
        var receiver = new Probe<String, String>(rig.loop());
        Channel<String> sender = connect(rig, directory, true, receiver);
        Descriptor socket = anySocket(rig);
        assertThatThrownBy(() -> send(sender, socket, 254, "never")).hasMessageContaining("253 descriptors already");
        sender.write("253");
        receiver.expect("253");
        send(sender, socket, 253, "506");
        receiver.expect("506");
        send(sender, socket, 6, "512");
        receiver.expect("512");
        send(sender, socket, 1, "513");
        assertThat(receiver.expectFailure(SocketException.class)).hasMessageContaining("more than 512 descriptors");
    }

    @OnEachTransport
    void oneThatNoWriteFollowsClosesWithItsChannel(Rig rig, @TempDir Path directory) throws Exception {
        assumeTrue(Features.isNative(rig), "needs a native transport");
        Channel<String> sender = connect(rig, directory, true, new Probe<>(rig.loop()));
        Descriptor socket = anySocket(rig);
        String identity = identity(socket);
        await(rig.loop().submit(() -> {
            sender.attachDescriptor(socket);
            return null;
        }));
        assertThat(Descriptors.open())
                .filteredOn(open -> open.endsWith(identity))
                .hasSize(3);
        await(sender.close());
        assertThat(Descriptors.open())
                .filteredOn(open -> open.endsWith(identity))
                .hasSize(2);
    }

    @Test
    void aDescriptorThatTheProcessHasNoRoomForFailsTheChannel() throws Exception {
        List<String> limited = List.of("sh", "-c", "ulimit -n 256 && exec \"$@\"", "sh");
        Features.expectPassedOnEach(ChildJvm.run(limited, FewDescriptors.class, ChildJvm.NATIVE_ACCESS));
    }

    static final class FewDescriptors {
        private FewDescriptors() {}

        public static void main(String[] arguments) throws Exception {
            Path directory = Files.createTempDirectory("descriptors");
            for (Transport transport : TestTransports.real()) {
                try (var rig = new Rig(transport)) {
                    if (Features.isNative(rig)) {
                        overfill(rig, directory);
                    }
                }
                System.out.println("passed on " + transport);
            }
            Files.delete(directory);
        }

        private static void overfill(Rig rig, Path directory) throws Exception {
            var receiver = new Probe<String, String>(rig.loop());
            Channel<String> sender = connect(rig, directory, true, receiver);
            Descriptor socket = anySocket(rig);
            receiver.channel().pause();
            Rig.expectIdle(rig.loop());
            for (int i = 0; i < 2; i++) {
                send(sender, socket, 120, "many");
                await(sender.flush());
            }
            receiver.channel().resume();
            receiver.expect("many");
            assertThat(receiver.expectFailure(SocketException.class)).hasMessageContaining("dropped a descriptor");
        }
    }
}
