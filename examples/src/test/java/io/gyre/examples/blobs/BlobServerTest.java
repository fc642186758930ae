package io.gyre.examples.blobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.BlockingChannel;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.examples.common.Servers;
import io.gyre.loop.EventLoopGroup;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class BlobServerTest {
    @Test
    void aBlobComesBackUnderItsDigest() throws Exception {
        byte[] content = new byte[300_000];
        new SplittableRandom(1).nextBytes(content);
        Bytes blob = Bytes.copyOf(content);
        Bytes key = Bytes.copyOf(MessageDigest.getInstance("SHA-256").digest(content));
        try (var group = EventLoopGroup.of(1)) {
            var address = start(group);
            try (var client =
                    BlockingChannel.connect(new Bootstrap().group(group), p -> p.add(Message.CODEC), address)) {
                client.send(new Message(BlobServer.GET, key));
                client.send(new Message(BlobServer.PUT, blob));
                client.send(new Message(BlobServer.GET, key));

                assertThat(client.receive()).isEqualTo(new Message(BlobServer.ERROR, Bytes.of("no blob has that key")));
                assertThat(client.receive()).isEqualTo(new Message(BlobServer.OK, key));
                assertThat(client.receive()).isEqualTo(new Message(BlobServer.OK, blob));
            }
        }
    }

    private static InetSocketAddress start(EventLoopGroup group) throws Exception {
        return new InetSocketAddress(
                InetAddress.ofLiteral(Servers.HOST), Servers.start(group, new BlobServer()::serve));
    }

    @Test
    void aBlobThatThePrimaryLacksIsRestoredFromTheMirror() throws Exception {
        Bytes blob = Bytes.of("precious");
        try (var group = EventLoopGroup.of(2)) {
            var mirror = start(group);
            var replacement = start(group);
            try (var before = new MirroredClient(group, start(group), mirror);
                    var after = new MirroredClient(group, replacement, mirror);
                    var replacementOnly = new MirroredClient(group, replacement, replacement)) {
                Bytes key = before.put(blob).sync();
                assertThatThrownBy(replacementOnly.get(key)::sync).hasMessage("no blob has that key");

                assertThat(after.get(key).sync()).isEqualTo(blob);
                assertThat(replacementOnly.get(key).sync()).isEqualTo(blob);
            }
        }
    }

    @Test
    void aDamagedMessageIsRefused() throws Exception {
        Buffer wire = encoded(Bytes.of("hello")).mask(8, 1, -1);

        assertThatThrownBy(() -> Message.CODEC.newDecoder().decode(wire, Limits.DEFAULT))
                .hasMessage("a message fails its checksum");
    }

    @Test
    void aSmallMessageCannotExpandPastTheLimit() throws Exception {
        Buffer wire = encoded(Bytes.copyOf(new byte[2 << 20]));

        assertThat(wire.size()).isLessThan(20_000);
        assertThatThrownBy(() -> Message.CODEC.newDecoder().decode(wire, Limits.DEFAULT))
                .isInstanceOf(LimitExceededException.class);
    }

    private static Buffer encoded(Bytes payload) throws Exception {
        Buffer wire = new Buffer();
        Message.CODEC.encoder().encode(new Message(BlobServer.PUT, payload), wire);
        return wire;
    }
}
