package io.gyre.codec;

import static io.gyre.codec.Wires.cap;
import static io.gyre.codec.Wires.decode;
import static io.gyre.codec.Wires.decodeAnySplit;
import static io.gyre.codec.Wires.everySplit;
import static io.gyre.codec.Wires.raw;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Codec;
import io.gyre.channel.Handler;
import io.gyre.channel.Limits;
import io.gyre.transport.ChildJvm;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BodiesTest {
    private static final Codec<BodyPart<String>, String> BODIES =
            Codecs.bodies(Codecs.lines(), Long::parseLong, 1L << 40);

    /** The parts as text, in which the chunks' edges do not show. */
    static String show(List<? extends BodyPart<?>> parts) {
        StringBuilder text = new StringBuilder();
        for (BodyPart<?> part : parts) {
            text.append(
                    switch (part) {
                        case BodyPart.Header<?> header -> "<" + header.length() + ">";
                        case BodyPart.Chunk<?> chunk -> chunk.bytes().toString(ISO_8859_1);
                        case BodyPart.End<?> _ -> "</>";
                    });
        }
        return text.toString();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLentHeaderLastsUntilItsBodyEndsOnAnyThread(boolean offloaded) throws Exception {
        var codec = Codecs.bodies(Codecs.lentLengthPrefixed(1), header -> header.getByte(0), 100);
        Queue<Buffer> headers = new ArrayDeque<>();
        Handler<BodyPart<Buffer>, Buffer> echoHeaders = (channel, part) -> {
            switch (part) {
                case BodyPart.Header<Buffer> header -> headers.add(header.value());
                case BodyPart.Chunk<Buffer> _ -> {}
                case BodyPart.End<Buffer> _ -> channel.write(headers.remove());
            }
        };
        try (var server =
                new Loopback(p -> p.add(codec).handle(offloaded ? Channels.offload(echoHeaders) : echoHeaders))) {
            assertThat(server.exchange(Bytes.of("\2\3Aabc\2\0B"))).isEqualTo(Bytes.of("\2\3A\2\0B"));
        }
    }

    @Test
    void eachBodyHasAHeaderChunksAndAnEnd() {
        for (var outcome : everySplit(BODIES, Limits.DEFAULT, raw("5\r\na\nb\nc0\n2\nxy0"))) {
            assertThat(show(outcome.clean())).isEqualTo("<5>a\nb\nc</><0></><2>xy</><0></>");
            assertThat(outcome.messages().getFirst()).isEqualTo(new BodyPart.Header<>("5", 5));
        }
    }

    @Test
    void chunksAreBoundedAndTheBodyIsNotAFrame() {
        var parts =
                decode(BODIES, cap(16), raw("150000\n" + "x".repeat(150_000))).clean();
        assertThat(parts.subList(1, parts.size() - 1))
                .extracting(part -> ((BodyPart.Chunk<String>) part).bytes().size())
                .containsExactly(65_536, 65_536, 18_928);
    }

    @Test
    void aBodyCutShortHasAnErrorInPlaceOfItsEnd() {
        for (var outcome : everySplit(BODIES, Limits.DEFAULT, raw("5000000000\nabc"))) {
            assertThat(show(outcome.messages())).isEqualTo("<5000000000>abc");
            assertThat(outcome.error())
                    .isInstanceOf(EOFException.class)
                    .hasMessageContaining("3 bytes into a body of 5000000000");
        }
    }

    @ParameterizedTest
    @CsvSource({"1099511627777, maxBodyBytes = 1099511627776", "-1, the length -1"})
    void aBadLengthIsRefusedBeforeItsHeaderIsDelivered(String length, String why) {
        var outcome = decodeAnySplit(BODIES, raw(length + "\nabc"));
        assertThat(outcome.messages()).isEmpty();
        assertThat(outcome.error()).hasMessageContaining(why);
    }

    @Test
    void anUploadReachesTheDisk(@TempDir Path directory) throws Exception {
        Upload.run(directory.resolve("upload"), 5_000_001);
    }

    @Test
    @EnabledIfSystemProperty(named = "gyre.test.thorough", matches = "true")
    void twoGibibytesReachTheDiskUnderASmallHeap(@TempDir Path directory) throws Exception {
        String file = "-Dupload=" + directory.resolve("upload");
        assertThat(ChildJvm.run(List.of(), Upload.class, "-Xmx64m", ChildJvm.NATIVE_ACCESS, file))
                .isEqualToIgnoringNewLines("stored 2147483648");
    }

    /** A server that stores a body off the loop, and a client that sends one as fast as it can. */
    static final class Upload implements Handler<BodyPart<String>, String> {
        private final FileChannel file;

        private Upload(FileChannel file) {
            this.file = file;
        }

        public static void main(String[] args) throws Exception {
            System.out.println(run(Path.of(System.getProperty("upload")), 2L << 30));
        }

        static String run(Path path, long length) throws Exception {
            try (var file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
                    var server =
                            new Loopback(pipeline -> pipeline.add(BODIES).handle(Channels.offload(new Upload(file))));
                    Socket client = server.connect();
                    var stored = new CheckedInputStream(Files.newInputStream(path), new CRC32C())) {
                var sent = new CheckedOutputStream(client.getOutputStream(), new CRC32C());
                raw(length + "\n").writeTo(client.getOutputStream());
                // Of a prime size, so that a chunk out of place changes the checksum.
                byte[] block = Wires.random(new Random(5), 1_000_003).toByteArray();
                for (long left = length; left > 0; left -= block.length) {
                    sent.write(block, 0, (int) Math.min(left, block.length));
                }
                client.shutdownOutput();
                String reply = new String(client.getInputStream().readAllBytes(), UTF_8).strip();
                assertThat(reply).isEqualTo("stored " + length);
                assertThat(stored.transferTo(OutputStream.nullOutputStream())).isEqualTo(length);
                assertThat(stored.getChecksum().getValue())
                        .isEqualTo(sent.getChecksum().getValue());
                return reply;
            }
        }

        @Override
        public void onMessage(Channel<String> channel, BodyPart<String> part) throws IOException {
            if (part instanceof BodyPart.Chunk<String>(Bytes bytes)) {
                for (ByteBuffer rest = bytes.asByteBuffer(); rest.hasRemaining(); ) {
                    file.write(rest);
                }
            } else if (part instanceof BodyPart.End) {
                channel.write("stored " + file.size());
            }
        }
    }
}
