package io.gyre.contract;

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
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Handler;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import java.net.SocketException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

class OffloadTest {
    /** Traces its callbacks, answers an error with a last line, and says goodbye at a shutdown. */
    private static final class Worker implements Handler<String, String> {
        final Trace trace;
        final CompletableFuture<Channel<String>> opened = new CompletableFuture<>();
        private final Handler<String, String> work;

        Worker(Rig rig, Handler<String, String> work) {
            trace = new Trace(rig.newGroup(1).next());
            this.work = work;
        }

        @Override
        public void onOpen(Channel<String> channel) {
            opened.complete(channel);
        }

        @Override
        public void onMessage(Channel<String> channel, String line) throws Exception {
            trace.add(line);
            work.onMessage(channel, line);
        }

        @Override
        public void onError(Channel<String> channel, Throwable error) {
            channel.write("sorry: " + error.getClass().getSimpleName());
        }

        @Override
        public void onShutdown(Channel<String> channel) {
            channel.write("goodbye");
        }

        @Override
        public void onClose(Channel<String> channel, Throwable cause) {
            trace.add(cause == null ? "closed" : cause.getClass());
        }
    }

    private static Peer connect(Rig rig, Handler<String, String> handler) throws Exception {
        return rig.connect(rig.serve(pipeline -> pipeline.add(Codecs.lines()).handle(handler)));
    }

    private static void echoesInOrder(Rig rig, UnaryOperator<Handler<String, String>> offload, BooleanSupplier there)
            throws Exception {
        var busy = new AtomicBoolean();
        Peer peer = connect(rig, offload.apply((channel, line) -> {
            assertThat(busy.getAndSet(true)).isFalse();
            assertThat(there.getAsBoolean()).isTrue();
            channel.write(line);
            busy.set(false);
        }));
        peer.send(Samples.lines(0, 200));
        peer.endOutput();
        assertThat(new String(peer.readAll(), UTF_8)).isEqualTo(Samples.lines(0, 200));
    }

    @OnEachTransport
    void repliesFromVirtualThreadsKeepTheirOrderAndPrecedeTheClose(Rig rig) throws Exception {
        echoesInOrder(rig, Channels::offload, () -> Thread.currentThread().isVirtual());
    }

    @OnEachTransport
    void soDoThoseFromAnExecutor(Rig rig) throws Exception {
        try (var pool =
                Executors.newFixedThreadPool(3, Thread.ofPlatform().name("pool").factory())) {
            echoesInOrder(
                    rig,
                    handler -> Channels.offload(handler, pool),
                    () -> Thread.currentThread().getName().equals("pool"));
        }
    }

    @OnEachTransport
    void soDoThoseFromAnotherGroup(Rig rig) throws Exception {
        EventLoopGroup other = rig.newGroup(2);
        echoesInOrder(
                rig,
                handler -> Channels.offload(handler, other),
                () -> other.equals(EventLoop.current().parent()));
    }

    @OnEachTransport
    void aSlowHandlerStopsItsOwnConnectionAlone(Rig rig) throws Exception {
        var proceed = new CountDownLatch(1);
        var worker = new Worker(rig, (channel, line) -> {
            proceed.await();
            channel.write(Integer.toString(line.length()));
        });
        Peer slow = connect(rig, Channels.offload(worker));
        Future<?> sending = inBackground(() -> {
            slow.send("first\n" + ("x".repeat(MIB - 1) + "\n").repeat(16));
            return null;
        });
        worker.trace.expect("first");
        Peer other = connect(rig, Channels.offload((channel, line) -> channel.write(line)));
        for (int i = 0; i < 50; i++) {
            other.expectEcho("ping\n");
        }
        worker.trace.expectNothing();
        assertThat(rig.loop().stats().bytesReceived()).isLessThan(8 * MIB);
        proceed.countDown();
        slow.expect("5\n" + ((MIB - 1) + "\n").repeat(16));
        sending.get();
    }

    @OnEachTransport
    void aPauseAndACloseAreExactToTheMessage(Rig rig) throws Exception {
        var worker = new Worker(rig, (channel, line) -> {
            if (line.equals("pause")) {
                channel.pause();
                channel.write("paused");
            } else if (line.equals("close")) {
                var _ = channel.close();
            }
        });
        Peer peer = connect(rig, Channels.offload(worker));
        peer.send("pause\nheld\nclose\nnever\n");
        peer.expect("paused\n");
        connect(rig, Channels.offload((channel, line) -> channel.write(line))).expectEcho("meanwhile\n");
        worker.trace.expect("pause");
        worker.trace.expectNothing();
        worker.opened.get().resume();
        peer.expectEnd();
        peer.close();
        worker.trace.expect("held", "close", "closed");
    }

    @OnEachTransport
    void rawBytesLeftUnreadAreThereNextTime(Rig rig) throws Exception {
        Peer peer =
                rig.connect(rig.serve(pipeline -> pipeline.handle(Channels.<Buffer, Buffer>offload((channel, in) -> {
                    if (in.size() >= 4) {
                        channel.write(new Buffer().write(in, 4).writeByte('|'));
                    }
                }))));
        peer.send("aaaabbbbcc");
        peer.expect("aaaa|bbbb|");
        peer.send("c");
        peer.send("cddddee");
        peer.endOutput();
        assertThat(new String(peer.readAll(), UTF_8)).isEqualTo("cccc|dddd|");
    }

    @OnEachTransport
    void rawBytesAreOfferedAgainAfterAPause(Rig rig) throws Exception {
        var paused = new CompletableFuture<Channel<Buffer>>();
        // On the loop's own queue, so that the test can tell when the callback is over.
        Executor executor = rig.loop();
        Handler<Buffer, Buffer> handler = (channel, in) -> {
            if (paused.isDone()) {
                channel.write(in);
            } else {
                channel.pause();
                paused.complete(channel);
            }
        };
        Peer peer = rig.connect(rig.serve(pipeline -> pipeline.handle(Channels.offload(handler, executor))));
        peer.send("once");
        Channel<Buffer> channel = paused.get();
        for (int i = 0; i < 4; i++) {
            await(rig.loop().submit(() -> {}));
        }
        channel.resume();
        peer.expect("once");
    }

    @OnEachTransport
    void rawBytesLeftUnreadAreLimited(Rig rig) throws Exception {
        var opened = new CompletableFuture<Channel<Buffer>>();
        Peer peer = rig.connect(rig.bind(rig.server()
                .childLimits(Limits.DEFAULT.withMaxUnreadBytes(8 * KIB))
                .childPipeline(pipeline ->
                        pipeline.handle(Channels.<Buffer, Buffer>offload((channel, _) -> opened.complete(channel))))));
        peer.send(Samples.array(32 * KIB));
        peer.expectEnd();
        peer.close();
        assertThatThrownBy(() -> await(opened.get().closeFuture()))
                .isInstanceOf(LimitExceededException.class)
                .hasMessageContaining("maxUnreadBytes");
    }

    @OnEachTransport
    void aLentFrameArrivesOnTheHeap(Rig rig) throws Exception {
        var kept = new CompletableFuture<Buffer>();
        Peer peer = rig.connect(rig.serve(pipeline -> pipeline.add(Codecs.lentLengthPrefixed(1))
                .handle(Channels.<Buffer, Buffer>offload((_, frame) -> kept.complete(frame)))));
        peer.send("\3abc");
        assertThat(kept.get().readBytes()).isEqualTo(Bytes.of("abc"));
    }

    @OnEachTransport
    void anUnhandledErrorIsLoggedAndClosesBeforeTheNextMessage(Rig rig) throws Exception {
        Peer peer = connect(rig, Channels.offload((channel, line) -> channel.write("" + Integer.parseInt(line))));
        peer.send("1\nnot a number\n2\n");
        assertThat(new String(peer.readAll(), UTF_8)).isEqualTo("1\n");
        until("it is logged", () -> !rig.logged().isEmpty());
        assertThat(rig.logged().getFirst().getThrown()).isInstanceOf(NumberFormatException.class);
    }

    @OnEachTransport
    void aHandledErrorIsForgottenButBadInputClosesAfterALastReply(Rig rig) throws Exception {
        var worker = new Worker(rig, (channel, line) -> channel.write("" + Integer.parseInt(line)));
        Peer peer = connect(rig, Channels.offload(worker));
        peer.send(new byte[] {'x', '\n', '1', '\n', (byte) 0xff, '\n', '2', '\n'});
        assertThat(new String(peer.readAll(), UTF_8))
                .isEqualTo("sorry: NumberFormatException\n1\nsorry: MalformedTextException\n");
        peer.close();
        worker.trace.expect("x", "1", MalformedTextException.class);
    }

    @OnEachTransport
    void aRejectionAbortsTheChannelAndTheHandlerStillHearsOfIt(Rig rig) throws Exception {
        var pool = Executors.newSingleThreadExecutor();
        var worker = new Worker(rig, Channel::write);
        Peer peer = connect(rig, Channels.offload(worker, pool));
        peer.expectEcho("served\n");
        pool.close();
        peer.send("refused\n");
        assertThatThrownBy(peer::readAll).isInstanceOf(SocketException.class);
        worker.trace.expect("served", RejectedExecutionException.class);
    }

    @OnEachTransport
    void aGracefulShutdownWaitsForTheReplyAndTheLastCallback(Rig rig) throws Exception {
        var proceed = new CountDownLatch(1);
        var worker = new Worker(rig, (channel, line) -> {
            proceed.await();
            channel.write(line);
        });
        Peer peer = connect(rig, Channels.offload(worker));
        Peer idle = connect(rig, (_, _) -> {});
        peer.send("slow\n");
        worker.trace.expect("slow");
        until("both are accepted", () -> rig.loop().stats().channels() == 2);
        var ended = rig.group().shutdownGracefully();
        idle.expectEnd();
        proceed.countDown();
        assertThat(new String(peer.readAll(), UTF_8)).isEqualTo("slow\ngoodbye\n");
        peer.close();
        await(ended);
        worker.trace.expect("closed");
    }

    @OnEachTransport
    void heartbeatsFlowDuringABlockingCallWhoseResultArrivesOnTheLoop(Rig rig) throws Exception {
        var answer = new CompletableFuture<String>();
        var probe = new Probe<String, String>(rig.loop())
                .whenMessage((channel, _) -> {
                    channel.setTimeout(Timeout.IDLE, Duration.ofMillis(2));
                    channel.loop().blocking(answer::get).addListener(done -> {
                        channel.write(done.resultNow() + " " + channel.loop().inEventLoop());
                    });
                })
                .whenTimeout((channel, _) -> channel.write("beat"));
        Peer peer = connect(rig, probe);
        peer.send("query\n");
        peer.expect("beat\nbeat\nbeat\n");
        answer.complete("result");
        String line = peer.readLine();
        while (line.equals("beat")) {
            line = peer.readLine();
        }
        assertThat(line).isEqualTo("result true");
    }
}
