package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Samples.MIB;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.codec.Codecs;
import io.gyre.loop.CloseCause;
import io.gyre.loop.LoopFuture;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystem;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;

/** File regions, each case both straight to the socket and through a byte filter. */
class SendFileTest {
    @TempDir
    Path directory;

    private record Link(Peer peer, Channel<String> channel, boolean filtered) {
        Bytes read(int length) throws IOException {
            return Bytes.copyOf(filtered ? FlipBits.flip(peer.read(length)) : peer.read(length));
        }
    }

    private static List<Link> links(Rig rig) throws Exception {
        return List.of(link(rig, false), link(rig, true));
    }

    private static Link link(Rig rig, boolean filtered) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        Peer peer = rig.connectNarrow(rig.bind(rig.narrowServer()
                .childPipeline(p -> (filtered ? p.add(new FlipBits()) : p)
                        .add(Codecs.lines())
                        .handle(probe))));
        return new Link(peer, probe.channel(), filtered);
    }

    private Path file(int length) throws IOException {
        return Files.write(directory.resolve("file"), Samples.array(length));
    }

    @OnEachTransport
    void regionsKeepTheirPlaceAmongWritesAndAheadOfAClose(Rig rig) throws Exception {
        Path file = file(MIB);
        for (Link link : links(rig)) {
            link.channel.write("before");
            List<LoopFuture<Void>> sent = List.of(
                    link.channel.sendFile(file, 7, MIB - 7),
                    link.channel.sendFile(file, MIB, 0),
                    link.channel.sendFile(file, 0, 5),
                    link.channel.writeAndFlush("between"),
                    link.channel.sendFile(file, 1, 1));
            var _ = link.channel.close();

            assertThat(link.read(7)).isEqualTo(Bytes.of("before\n"));
            assertThat(link.read(MIB - 7)).isEqualTo(Samples.bytes(MIB).slice(7, MIB - 7));
            assertThat(link.read(5)).isEqualTo(Samples.bytes(MIB).slice(0, 5));
            assertThat(link.read(8)).isEqualTo(Bytes.of("between\n"));
            assertThat(link.read(1)).isEqualTo(Samples.bytes(MIB).slice(1, 1));
            link.peer.expectEnd();
            for (LoopFuture<Void> each : sent) {
                await(each);
            }
        }
    }

    @OnEachTransport
    void aRegionMayLiePastFourGibibytesAndAHugeOneCostsLittleMemory(Rig rig) throws Exception {
        long offset = (5L << 30) + 3;
        Path file = directory.resolve("sparse");
        try (FileChannel out = FileChannel.open(file, CREATE_NEW, WRITE, SPARSE)) {
            out.write(ByteBuffer.wrap(Samples.array(100_000)), offset);
        }
        for (Link link : links(rig)) {
            var _ = link.channel.sendFile(file, offset, 100_000);
            assertThat(link.read(100_000)).isEqualTo(Samples.bytes(100_000));

            LoopFuture<Void> huge = link.channel.sendFile(file, 0, offset);
            assertThat(link.read(MIB)).isEqualTo(Bytes.copyOf(new byte[MIB]));
            Rig.expectIdle(rig.loop());
            assertThat(link.channel.isWritable()).isFalse();
            assertThat(link.channel.queuedBytes()).isGreaterThan(4L << 30);
            assertThat(Rig.pooledBytes(rig.loop())).isLessThan(MIB);

            link.peer.reset();
            assertThatThrownBy(() -> await(huge)).isInstanceOf(SocketException.class);
            assertThatThrownBy(() -> await(link.channel.closeFuture())).isInstanceOf(SocketException.class);
        }
        Rig.until("both count as resets", () -> rig.loop().stats().closes().get(CloseCause.RESET) == 2);
    }

    @OnEachTransport
    void aFileThatIsTooShortClosesTheChannelAndNothingFollowsIt(Rig rig) throws Exception {
        expectFailure(rig, file(10), EOFException.class);
    }

    @OnEachTransport
    void aMissingFileClosesTheChannelAndNothingFollowsIt(Rig rig) throws Exception {
        expectFailure(rig, directory.resolve("missing"), NoSuchFileException.class);
    }

    @OnEachTransport
    void onlyARegularFileOfTheDefaultFileSystemIsSent(Rig rig) throws Exception {
        expectFailure(rig, directory, FileSystemException.class);
        try (FileSystem zip = FileSystems.newFileSystem(directory.resolve("zip"), Map.of("create", "true"))) {
            expectFailure(rig, Files.write(zip.getPath("inside"), new byte[11]), FileSystemException.class);
        }
    }

    @OnEachTransport
    void anInterruptOfTheLoopDoesNotCutAFileShort(Rig rig) throws Exception {
        Path file = file(100);
        for (Link link : links(rig)) {
            LoopFuture<Void> sent = await(rig.loop().submit(() -> {
                Thread.currentThread().interrupt();
                return link.channel.sendFile(file, 0, 100);
            }));
            assertThat(link.read(100)).isEqualTo(Samples.bytes(100));
            await(sent);
        }
    }

    private static void expectFailure(Rig rig, Path file, Class<? extends IOException> type) throws Exception {
        for (Link link : links(rig)) {
            LoopFuture<Void> sent = link.channel.sendFile(file, 0, 11);
            LoopFuture<Void> after = link.channel.writeAndFlush("after");
            LoopFuture<Void> ended = link.channel.shutdownOutput();
            assertThatThrownBy(() -> await(sent)).isInstanceOf(type).hasMessageContaining(file.toString());
            assertThatThrownBy(() -> await(after)).isSameAs(sent.cause());
            assertThatThrownBy(() -> await(ended)).isSameAs(sent.cause());
            // A reset, since a clean end would pass for the end of the file.
            assertThatThrownBy(() -> link.read(1)).isInstanceOf(SocketException.class);
            link.peer.close();
            assertThatThrownBy(() -> await(link.channel.closeFuture())).isSameAs(sent.cause());
        }
    }
}
