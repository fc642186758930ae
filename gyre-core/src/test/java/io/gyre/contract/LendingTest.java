package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.inBackground;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Filter;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/** Pooled buffers, used rightly and wrongly. */
class LendingTest {
    private static void assertNotLent(Object thrown) {
        assertThat((Throwable) thrown).isInstanceOf(IllegalStateException.class).hasMessageContaining("lent");
    }

    @OnEachTransport
    void aLentBufferThrowsOutsideItsCallbackAndOnAnotherThread(Rig rig) throws Exception {
        var seen = new Trace(rig.loop());
        var probe = new Probe<Buffer, Buffer>(rig.loop()).whenMessage((channel, in) -> {
            seen.add(inBackground(() -> catchThrowable(in::readByte)).get());
            seen.add(in);
            channel.write(in);
        });
        Peer peer = rig.connect(rig.serve(p -> p.handle(probe)));
        peer.expectEcho("x");

        assertNotLent(seen.next());
        Buffer kept = (Buffer) seen.next();
        Channel<Buffer> channel = probe.channel();
        assertNotLent(catchThrowable(kept::size));
        assertNotLent(catchThrowable(() -> channel.write(kept)));
        assertNotLent(catchThrowable(() -> await(rig.loop().submit(() -> kept.writeByte(1)))));
        assertNotLent(catchThrowable(() -> await(rig.loop().submit(() -> channel.write(kept)))));
        peer.expectEcho("y");
    }

    @OnEachTransport
    void oneConnectionCannotReadAnothersBuffer(Rig rig) throws Exception {
        var first = new AtomicReference<Buffer>();
        var seen = new Trace(rig.loop());
        Server server = rig.serve(p -> p.handle(
                (_, in) -> seen.add(first.compareAndSet(null, in) ? "kept" : catchThrowable(first.get()::readBytes))));
        rig.connect(server).send("secret");
        seen.expect("kept");
        rig.connect(server).send("x");
        assertNotLent(seen.next());
    }

    @OnEachTransport
    void aLentFrameEndsWithItsCallbackWhetherOrNotItWasRead(Rig rig) throws Exception {
        var seen = new Trace(rig.loop());
        var kept = new AtomicReference<Buffer>();
        Peer peer =
                rig.connect(rig.serve(p -> p.add(Codecs.lentLengthPrefixed(1)).handle((channel, frame) -> {
                    kept.set(frame);
                    seen.add(frame.size() + ":" + frame.readString(1, UTF_8));
                    if (frame.isEmpty()) {
                        var _ = channel.schedule(() -> seen.add(catchThrowable(frame::size)), Duration.ZERO);
                    }
                })));
        peer.send("\3abc\2de\1f");
        seen.expect("3:a", "2:d", "1:f");
        assertNotLent(seen.next());
        assertThatThrownBy(() -> kept.get().writeByte(1)).isInstanceOf(IllegalStateException.class);
    }

    @OnEachTransport
    void writingToALentFrameLeavesTheNextOneAlone(Rig rig) throws Exception {
        Peer peer = rig.connect(rig.serve(p ->
                p.add(Codecs.lentLengthPrefixed(1)).handle((channel, frame) -> channel.write(frame.writeByte('!')))));
        peer.send("\1a\0\2bc");
        peer.expect("\2a!\1!\3bc!");
    }

    @OnEachTransport
    void aLentFrameThatAPauseCatchesPartWayIsKept(Rig rig) throws Exception {
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        var pausing = new Filter<Buffer, Buffer>() {
            @Override
            public void onMessage(StageContext<Buffer, Buffer> context, Buffer frame) {
                context.deliver(frame);
                context.channel().pause();
                probe.trace().add("paused");
            }
        };
        rig.connect(rig.serve(
                        p -> p.add(Codecs.lentLengthPrefixed(1)).add(pausing).handle(probe)))
                .send("\2ab\2cd");
        probe.expect("paused");
        probe.channel().resume();
        probe.expect(Bytes.of("ab"), "paused");
        probe.channel().resume();
        probe.expect(Bytes.of("cd"));
    }

    @OnEachTransport
    void aLentBufferCanBeWrittenToAChannelOnAnyLoop(Rig rig) throws Exception {
        for (var group : List.of(rig.group(), rig.newGroup(1))) {
            var target = new Probe<Buffer, Buffer>(rig.loop());
            Peer reader =
                    rig.connect(rig.bind(new ServerBootstrap().group(group).childPipeline(p -> p.handle(target))));
            Channel<Buffer> to = target.channel();
            Peer writer = rig.connect(rig.serve(p -> p.handle((_, in) -> {
                to.write(in);
                assertThat(in.isEmpty()).isTrue();
            })));
            writer.send(Samples.array(Samples.MIB));
            assertThat(Bytes.copyOf(reader.read(Samples.MIB))).isEqualTo(Samples.bytes(Samples.MIB));
        }
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void anIdleConnectionHoldsNoPooledMemoryAndHalfALineHoldsLittle(Rig rig) throws Exception {
        Peer peer = rig.connect(rig.serve(p -> p.add(Codecs.lines()).handle(Channel::write)));
        peer.expectEcho("x".repeat(100_000) + "\n");
        Rig.until("the memory is back", () -> Rig.pooledBytes(rig.loop()) == 0);
        peer.send("whole\nhalf");
        peer.expect("whole\n");
        Rig.until("only the smallest segment is held", () -> Rig.pooledBytes(rig.loop()) == 512);
    }
}
