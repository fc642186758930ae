package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Samples.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Filter;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import io.gyre.contract.Wire.Remote;
import io.gyre.loop.LoopFuture;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Files that a stage sends, and stages that write while a file goes by. */
class StageFileTest {
    private static final int LENGTH = MIB;

    private Path file;

    @BeforeEach
    void writeFile(@TempDir Path directory) throws IOException {
        file = Files.write(directory.resolve("file"), Samples.array(LENGTH));
    }

    /** A stage that the test acts for. */
    private static final class Puppet implements Filter<String, String> {
        private final AtomicReference<StageContext<String, String>> context = new AtomicReference<>();

        @Override
        public void onOpen(StageContext<String, String> opened) {
            context.set(opened);
        }

        /** Runs a step as a callback of the stage, and waits for it. */
        void act(Consumer<StageContext<String, String>> step) throws Exception {
            var done = context.get().channel().loop().<Boolean>newPromise();
            context.get().execute(() -> {
                step.accept(context.get());
                done.succeed(true);
            });
            await(done);
        }
    }

    private record Link(Remote peer, Channel<String> channel, Probe<String, String> probe, Puppet lower, Puppet upper) {
        void expectFile() throws IOException {
            assertThat(Bytes.copyOf(peer.in().readNBytes(LENGTH))).isEqualTo(Samples.bytes(LENGTH));
        }
    }

    private static Link link(Rig rig, Wire wire) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        var lower = new Puppet();
        var upper = new Puppet();
        Remote peer = wire.openNarrow(
                rig,
                p -> p.add(Codecs.lines())
                        .add(new Gathering<String, String>())
                        .add(lower)
                        .add(upper)
                        .handle(probe));
        wire.expectReady(probe);
        return new Link(peer, probe.channel(), probe, lower, upper);
    }

    @OnEachTransport
    void aWriteThatWaitsBehindAFileIsDiscardedToTheStageBelow(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        var upper = new Puppet();
        var holding = new Filter<String, String>() {
            @Override
            public void onOpen(StageContext<String, String> context) {
                context.hold(1);
            }

            @Override
            public void onDiscard(StageContext<String, String> context, String line, Throwable cause) {
                probe.trace().add("discarded " + line);
            }
        };
        rig.connect(rig.serve(p -> p.add(Codecs.lines()).add(holding).add(upper).handle(probe)));
        Channel<String> channel = probe.channel();
        upper.act(context -> {
            context.sendFile(file, 0, LENGTH);
            context.write("behind");
        });
        channel.abort(new IOException("enough"));
        probe.expect("discarded behind");
        probe.expectFailure(IOException.class);
    }

    @OnEachTransport
    void aFileKeepsItsPlaceAmongTheStagesWritesAndAheadOfAClose(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            Link link = link(rig, wire);
            var sent = new AtomicReference<LoopFuture<Void>>();
            link.upper.act(context -> {
                context.write("head");
                var _ = context.sendFile(file, 0, LENGTH);
                context.write("between");
                var _ = context.sendFile(file, 0, 0);
                sent.set(context.sendFile(file, 0, LENGTH));
            });
            LoopFuture<Void> flushed = link.channel.writeAndFlush("tail");
            var _ = link.channel.close();

            link.peer.expect("head\n");
            link.expectFile();
            link.peer.expect("between\n");
            link.expectFile();
            link.peer.expectLast("tail\n");
            await(sent.get());
            await(flushed);
            link.peer.tcp().close();
            link.probe.expect(Probe.Life.CLOSED);
        }
    }

    @OnEachTransport
    void whatAStageSendsWhileAFileGoesByFollowsTheFile(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            for (boolean fromHandler : new boolean[] {true, false}) {
                Link link = link(rig, wire);
                if (fromHandler) {
                    var _ = link.channel.sendFile(file, 0, LENGTH);
                } else {
                    link.upper.act(context -> context.sendFile(file, 0, LENGTH));
                }
                Rig.until("the file is under way", () -> !link.channel.isWritable());
                link.lower.act(context -> {
                    context.write("heartbeat");
                    var _ = context.sendFile(file, 0, LENGTH);
                });
                link.expectFile();
                link.peer.expect("heartbeat\n");
                link.expectFile();
            }
        }
    }

    @OnEachTransport
    void aStalledFileLetsTheLoopSleepAndFailsWithAReset(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            for (boolean fromHandler : new boolean[] {true, false}) {
                Link link = link(rig, wire);
                // These bytes stall a send, so that the file's first chunks are queued behind one in flight.
                link.channel.write("x".repeat(150_000));
                link.channel.setLimits(link.channel.limits().withWaterMarks(200_000, 400_000));
                Rig.expectIdle(rig.loop());
                var sent = new AtomicReference<LoopFuture<Void>>();
                if (fromHandler) {
                    sent.set(link.channel.sendFile(file, 0, LENGTH));
                } else {
                    link.upper.act(context -> sent.set(context.sendFile(file, 0, LENGTH)));
                }
                LoopFuture<Void> behind = link.channel.writeAndFlush("behind");
                Rig.expectIdle(rig.loop());

                link.peer.tcp().reset();
                assertThatThrownBy(() -> await(sent.get())).isInstanceOf(SocketException.class);
                assertThatThrownBy(() -> await(behind)).isInstanceOf(SocketException.class);
                link.probe.expectFailure(SocketException.class);
            }
        }
    }

    @OnEachTransport
    void nothingFollowsAFileThatFails(Rig rig) throws Exception {
        // More than the sockets hold, and so few that the file's turn comes while they are queued.
        String head = "x".repeat(150_000);
        for (Wire wire : Wire.values()) {
            Link link = link(rig, wire);
            link.channel.setLimits(link.channel.limits().withWaterMarks(200_000, 400_000));
            var sent = new AtomicReference<LoopFuture<Void>>();
            link.upper.act(context -> {
                context.write(head);
                sent.set(context.sendFile(file.resolveSibling("missing"), 0, 1));
                context.write("tail");
            });
            var got = new ByteArrayOutputStream();
            assertThatThrownBy(() -> link.peer.in().transferTo(got)).isInstanceOf(IOException.class);
            assertThat((head + "\n").startsWith(got.toString(UTF_8))).isTrue();
            assertThatThrownBy(() -> await(sent.get())).isInstanceOf(NoSuchFileException.class);
            link.probe.expectFailure(NoSuchFileException.class);
        }
    }

    @OnEachTransport
    void aStageThatHasLeftCannotSendAFile(Rig rig) throws Exception {
        for (Wire wire : Wire.values()) {
            var probe = new Probe<String, String>(rig.loop());
            var leaving = new Filter<String, String>() {
                @Override
                public void onRemove(StageContext<String, String> context) {
                    var _ = context.sendFile(file, 0, LENGTH);
                }
            };
            Remote peer =
                    wire.openNarrow(rig, p -> p.add(Codecs.lines()).add(leaving).handle(probe));
            wire.expectReady(probe);
            Channel<String> channel = probe.channel();
            await(rig.loop().submit(() -> channel.remove(leaving)));
            peer.tcp().endOutput();
            assertThat(probe.expectFailure(IllegalStateException.class)).hasMessageContaining("left the pipeline");
        }
    }

    @OnEachTransport
    void anEditNeverFallsInsideAFileThatItsFlushBegan(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop());
        var sending = new Filter<String, String>() {
            @Override
            public void onWrite(StageContext<String, String> context, String name) {}

            @Override
            public void onFlush(StageContext<String, String> context) {
                var _ = context.sendFile(file, 0, LENGTH);
            }
        };
        Wire.TLS.openNarrow(rig, p -> p.add(Codecs.lines()).add(sending).handle(probe));
        Wire.TLS.expectReady(probe);
        Channel<String> channel = probe.channel();
        rig.loop().execute(() -> {
            channel.write("file");
            channel.bytePosition().insert(new FlipBits());
        });
        assertThat(probe.expectFailure(IllegalStateException.class)).hasMessageContaining("while a file passes");
    }
}
