package io.gyre.contract;

import static io.gyre.contract.Probe.Life.CLOSED;
import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.inBackground;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Samples.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Filter;
import io.gyre.channel.Handler;
import io.gyre.channel.Initializer;
import io.gyre.channel.Limits;
import io.gyre.channel.Pause;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import java.net.ProtocolException;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;

/** Input that waits behind a pause is bounded, and is still delivered whatever happens behind it. */
class WaitingInputTest {
    private static final Duration BRIEF = Duration.ofMillis(2);
    private static final Limits LITTLE_UNREAD = Limits.DEFAULT.withMaxUnreadBytes(64 * KIB);

    /** Passes everything on, and wants input through every pause. */
    private static final class Eager<T> implements Filter<T, T> {
        @Override
        public void onOpen(StageContext<T, T> context) {
            context.demandInput(true);
        }
    }

    private static <W> Peer connect(Rig rig, Limits limits, Initializer<Buffer, Buffer, W> pipeline) throws Exception {
        return rig.connect(rig.bind(rig.server().childLimits(limits).childPipeline(pipeline)));
    }

    private static void letPass(Rig rig, Duration time) throws Exception {
        rig.loop().schedule(() -> {}, time).get();
    }

    private static void writeUntilItFails(Channel<String> channel) {
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 100_000; i++) {
                        await(channel.writeAndFlush("reply"));
                    }
                })
                .isInstanceOf(SocketException.class);
    }

    @OnEachTransport
    void anOffloadedHandlerIsOfferedEveryByteThatCameBeforeAReset(Rig rig) throws Exception {
        // The eager stage has the reset read at once, as a driver that delivers after a stop may.
        for (boolean eager : List.of(false, true)) {
            var seen = new Trace(rig.loop());
            var opened = new CompletableFuture<Channel<Buffer>>();
            Handler<Buffer, Buffer> handler = Channels.offload((_, in) -> seen.add(in.readString(1, UTF_8)));
            Peer peer = connect(rig, Limits.DEFAULT, p -> {
                Channel<Buffer> channel = (eager ? p.add(new Eager<>()) : p).handle(handler);
                channel.pause();
                opened.complete(channel);
                return channel;
            });
            Channel<Buffer> channel = opened.get();
            peer.send("abc");
            peer.reset();
            letPass(rig, BRIEF);
            channel.resume();

            assertThatThrownBy(() -> await(channel.closeFuture())).isInstanceOf(SocketException.class);
            seen.add("closed");
            seen.expect("a", "b", "c", "closed");
        }
    }

    @OnEachTransport
    void aPauseKeepsInputPastTheCloseTimeoutAfterTheSocketHasFailed(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop()).whenMessage((channel, _) -> channel.pause());
        Limits limits = Limits.DEFAULT.withCloseTimeout(BRIEF);
        Peer peer = connect(rig, limits, p -> p.add(Codecs.lines()).handle(probe));
        peer.send("a\nb\nc\n");
        probe.expect("a");
        peer.reset();
        Channel<String> channel = probe.channel();
        writeUntilItFails(channel);

        for (String line : List.of("b", "c")) {
            letPass(rig, BRIEF.multipliedBy(5));
            probe.trace().expectNothing();
            channel.resume();
            probe.expect(line);
        }
        channel.resume();
        probe.expectFailure(SocketException.class);
    }

    @OnEachTransport
    void aHandlerThatWaitsToBeWritableCannotKeepAFailedSocketOpen(Rig rig) throws Exception {
        var probe = new Probe<String, String>(rig.loop())
                .whenMessage((channel, _) -> {
                    channel.write("x".repeat(MIB));
                    if (!channel.isWritable()) {
                        channel.pause();
                    }
                })
                .whenWritable(Channel::resume);
        Peer peer = rig.connectNarrow(rig.bind(rig.narrowServer()
                .childLimits(Limits.DEFAULT.withCloseTimeout(BRIEF))
                .childPipeline(p -> p.add(Codecs.lines()).handle(probe))));
        peer.send("a\nb\n");
        probe.expect("a");
        peer.reset();
        probe.expectFailure(SocketException.class);
    }

    @OnEachTransport
    void norCanItKeepOpenAChannelWhoseStageHasFailed(Rig rig) throws Exception {
        var failing = new Filter<String, String>() {
            @Override
            public void onMessage(StageContext<String, String> context, String line) {
                context.deliver("a");
                context.deliver("b");
                context.fail(new ProtocolException(line));
            }
        };
        var probe = new Probe<String, String>(rig.loop()).whenMessage((channel, _) -> {
            if (!channel.isWritable()) {
                channel.pause();
            }
        });
        Peer peer =
                rig.connect(rig.serve(p -> p.add(Codecs.lines()).add(failing).handle(probe)));
        peer.send("bad\n");
        peer.expectEnd();
        peer.close();
        probe.expect("a");
        probe.expectFailure(ProtocolException.class);
    }

    @OnEachTransport
    void aStageThatDemandsInputReadsOnlySoFarAheadOfAPause(Rig rig) throws Exception {
        int count = 4 * KIB;
        String line = "x".repeat(KIB - 1);
        for (boolean decoded : List.of(false, true)) {
            long before = rig.loop().stats().bytesReceived();
            var arrived = new AtomicInteger();
            var opened = new CompletableFuture<Channel<String>>();
            Peer peer = connect(rig, LITTLE_UNREAD, p -> {
                var lines = decoded
                        ? p.add(Codecs.lines()).add(new Eager<>())
                        : p.add(new Eager<>()).add(Codecs.lines());
                Channel<String> channel = lines.handle((_, each) -> arrived.addAndGet(each.equals(line) ? 1 : 0));
                channel.pause();
                opened.complete(channel);
                return channel;
            });
            Future<?> sending = inBackground(() -> {
                peer.send((line + "\n").repeat(count));
                return null;
            });
            until("the limit is passed", () -> rig.loop().stats().bytesReceived() - before > 64 * KIB);
            Rig.expectIdle(rig.loop());
            assertThat(rig.loop().stats().bytesReceived() - before).isLessThan(3 * MIB);

            opened.get().resume();
            sending.get();
            until("every line has arrived", () -> arrived.get() == count);
        }
    }

    @OnEachTransport
    void aPeerCannotPileUpInputWhileACloseWaitsForHeldWrites(Rig rig) throws Exception {
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        var untilTheEnd = new ByteFilter() {
            final Buffer held = new Buffer();

            @Override
            public void onWrite(StageContext<Buffer, Buffer> context, Buffer out) {
                context.hold(out.size());
                held.write(out);
                context.demandInput(true);
            }

            @Override
            public void onEndOfInput(StageContext<Buffer, Buffer> context) {
                int size = held.size();
                context.write(held);
                context.release(size);
            }
        };
        Peer peer = connect(rig, LITTLE_UNREAD, p -> p.add(untilTheEnd).handle(probe));
        probe.channel().write(new Buffer().writeByte('!'));
        var _ = probe.channel().close();
        peer.send(new byte[8 * MIB]);
        until("it is all read", () -> rig.loop().stats().bytesReceived() == 8 * MIB);
        assertThat(Rig.pooledBytes(rig.loop())).isLessThan(MIB);

        peer.endOutput();
        peer.expect("!");
        probe.expect(CLOSED);
    }

    @OnEachTransport
    void badInputWaitsBehindTheMessagesThatWereDeliveredBeforeIt(Rig rig) throws Exception {
        var splitter = new Filter<String, String>() {
            @Override
            public void onMessage(StageContext<String, String> context, String line) throws ProtocolException {
                context.fire("event");
                for (String word : line.split(" ", -1)) {
                    if (word.equals("bad")) {
                        throw new ProtocolException(word);
                    }
                    context.deliver(word);
                }
            }
        };
        var probe = new Probe<String, String>(rig.loop()).whenMessage((channel, _) -> channel.pause());
        Peer peer =
                rig.connect(rig.serve(p -> p.add(Codecs.lines()).add(splitter).handle(probe)));
        peer.send("a b bad c\nd\n");
        probe.expect("event", "a");
        probe.channel().resume();
        probe.expect("b");
        probe.channel().resume();
        peer.expectEnd();
        peer.close();
        probe.expectError(ProtocolException.class);
    }

    @OnEachTransport
    void aPauseThatEndsBeforeItsCallbackDoesStillEarnsAnotherOffer(Rig rig) throws Exception {
        List<UnaryOperator<Handler<Buffer, Buffer>>> places = List.of(handler -> handler, Channels::offload);
        for (var place : places) {
            for (boolean ownPause : List.of(false, true)) {
                var ready = new AtomicBoolean();
                Peer peer = rig.connect(rig.serve(p -> p.handle(place.apply((channel, in) -> {
                    if (ready.getAndSet(true)) {
                        channel.write(in);
                        return;
                    }
                    Pause pause = channel.newPause();
                    Runnable stop = ownPause ? pause::pause : channel::pause;
                    stop.run();
                    Thread.ofPlatform()
                            .start(ownPause ? pause::resume : channel::resume)
                            .join();
                }))));
                peer.expectEcho("once");
            }
        }
    }

    @OnEachTransport
    void lentFramesPileUpBehindAPauseInLinearTime(Rig rig) throws Exception {
        int count = 200_000;
        var inOrder = new AtomicInteger();
        var opened = new CompletableFuture<Channel<Buffer>>();
        Peer peer = rig.connect(rig.serve(p -> {
            Channel<Buffer> channel = p.add(Codecs.lentLengthPrefixed(1))
                    .add(new Eager<>())
                    .handle((_, frame) -> inOrder.addAndGet(frame.readInt() == inOrder.get() ? 1 : 0));
            channel.pause();
            opened.complete(channel);
            return channel;
        }));
        var frames = new Buffer();
        for (int i = 0; i < count; i++) {
            frames.writeByte(4).writeInt(i);
        }
        peer.send(frames.readBytes().toByteArray());
        until("it is all read", () -> rig.loop().stats().bytesReceived() == 5L * count);
        opened.get().resume();
        until("every frame has arrived", () -> inOrder.get() == count);
    }

    @OnEachTransport
    void partsOfALentFrameThatAPauseCatchesAreKept(Rig rig) throws Exception {
        var withoutTag = new Filter<Buffer, Buffer>() {
            @Override
            public void onMessage(StageContext<Buffer, Buffer> context, Buffer frame) {
                frame.skip(1);
                context.deliver(frame.lend(frame.size()));
                context.channel().pause();
            }
        };
        var probe = new Probe<Buffer, Buffer>(rig.loop());
        Peer peer = rig.connect(rig.serve(
                p -> p.add(Codecs.lentLengthPrefixed(1)).add(withoutTag).handle(probe)));
        peer.send(new byte[] {3, '#', 'o', 'k'});
        until("it is read", () -> rig.loop().stats().bytesReceived() == 4);
        letPass(rig, BRIEF);
        probe.channel().resume();
        probe.expect(Bytes.of("ok"));
    }
}
