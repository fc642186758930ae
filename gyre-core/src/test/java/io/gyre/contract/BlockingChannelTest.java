package io.gyre.contract;

import static io.gyre.contract.Rig.await;
import static io.gyre.contract.Rig.inBackground;
import static io.gyre.contract.Rig.until;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Samples.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.BlockingChannel;
import io.gyre.channel.BlockingChannel.Session;
import io.gyre.codec.Codecs;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

class BlockingChannelTest {
    private static final Duration BRIEF = Duration.ofMillis(10);
    private static final String LONG_LINE = "x".repeat(64 * KIB);

    private record Ends(BlockingChannel<String, String> view, Peer peer) {}

    private static Peer serve(Rig rig, Session<String, String> session) throws Exception {
        return rig.connect(rig.serve(pipeline -> BlockingChannel.serve(pipeline.add(Codecs.lines()), session)));
    }

    private static BlockingChannel<String, String> dial(Rig rig, SocketAddress address) throws Exception {
        var client = rig.client().option(StandardSocketOptions.SO_SNDBUF, 64 * KIB);
        return BlockingChannel.connect(client, pipeline -> pipeline.add(Codecs.lines()), address);
    }

    private static Ends connect(Rig rig) throws Exception {
        var listener = rig.listen();
        return new Ends(dial(rig, listener.getLocalAddress()), rig.accept(listener));
    }

    private static void echo(BlockingChannel<String, String> view) throws Exception {
        for (String line = view.receive(); line != null; line = view.receive()) {
            view.send(line);
        }
    }

    private static void expectInterruptible(Callable<?> wait) {
        var task = new FutureTask<>(wait);
        Thread thread = Thread.startVirtualThread(task);
        until("it waits", () -> thread.getState() == Thread.State.TIMED_WAITING);
        thread.interrupt();
        assertThatThrownBy(task::get).hasCauseInstanceOf(InterruptedException.class);
    }

    @OnEachTransport
    void aSessionRunsOnAVirtualThreadAndClosesWhenItReturns(Rig rig) throws Exception {
        Peer peer = serve(rig, view -> {
            echo(view);
            view.send("virtual: " + Thread.currentThread().isVirtual());
        });
        peer.send(Samples.lines(0, 500));
        peer.endOutput();
        assertThat(new String(peer.readAll(), UTF_8)).isEqualTo(Samples.lines(0, 500) + "virtual: true\n");
    }

    @OnEachTransport
    void aClientSendsReceivesAndCloses(Rig rig) throws Exception {
        Ends ends = connect(rig);
        try (var view = ends.view) {
            view.send("question");
            view.flush();
            ends.peer.expect("question\n");
            ends.peer.send("answer\n");
            ends.peer.endOutput();
            assertThat(view.receive()).isEqualTo("answer");
            assertThat(view.receive()).isNull();
            view.send("thanks");
        }
        ends.peer.expect("thanks\n");
        ends.peer.expectEnd();
        assertThatThrownBy(() -> ends.view.send("late")).isInstanceOf(IOException.class);
    }

    @OnEachTransport
    void aRefusedConnectionThrows(Rig rig) throws Exception {
        try (Socket down = new Socket()) {
            down.bind(new InetSocketAddress(InetAddress.ofLiteral(Rig.HOST), 0));
            assertThatThrownBy(() -> dial(rig, down.getLocalSocketAddress())).isInstanceOf(ConnectException.class);
        }
    }

    @OnEachTransport
    void aReceiveThatTimesOutOrIsInterruptedLosesNothing(Rig rig) throws Exception {
        Ends ends = connect(rig);
        ends.peer.send("half a ");
        assertThatThrownBy(() -> ends.view.receive(BRIEF)).isInstanceOf(SocketTimeoutException.class);
        expectInterruptible(ends.view::receive);
        ends.peer.send("line\n");
        assertThat(ends.view.receive()).isEqualTo("half a line");
    }

    @OnEachTransport
    void aSendWaitsForAStalledPeerAndSendsNothingIfItGivesUp(Rig rig) throws Exception {
        Ends ends = connect(rig);
        String huge = "x".repeat(16 * MIB);
        ends.view.send(huge);
        assertThatThrownBy(() -> ends.view.send("timed out", BRIEF)).isInstanceOf(SocketTimeoutException.class);
        expectInterruptible(() -> {
            ends.view.send("interrupted");
            return null;
        });
        Future<?> waiting = inBackground(() -> {
            ends.view.send("last");
            return null;
        });
        ends.peer.in().skipNBytes(huge.length());
        ends.peer.expect("\nlast\n");
        waiting.get();
    }

    @OnEachTransport
    void readingPausesWhileNobodyReceives(Rig rig) throws Exception {
        Ends ends = connect(rig);
        Future<?> sending = inBackground(() -> {
            ends.peer.send((LONG_LINE + "\n").repeat(256));
            return null;
        });
        until("it has read ahead", () -> rig.loop().stats().bytesReceived() > 4L * LONG_LINE.length());
        for (int i = 0; i < 50; i++) {
            ends.view.send("ping");
            ends.peer.expect("ping\n");
        }
        assertThat(rig.loop().stats().bytesReceived()).isLessThan(8 * MIB);
        for (int i = 0; i < 256; i++) {
            assertThat(ends.view.receive()).isEqualTo(LONG_LINE);
        }
        sending.get();
    }

    @OnEachTransport
    void aResetIsThrownAfterTheMessagesBeforeIt(Rig rig) throws Exception {
        Ends ends = connect(rig);
        ends.peer.send("before\n");
        until("it has arrived", () -> rig.loop().stats().bytesReceived() > 0);
        ends.peer.reset();
        assertThat(ends.view.receive()).isEqualTo("before");
        assertThatThrownBy(ends.view::receive).isInstanceOf(IOException.class).hasMessageContaining("reset");
    }

    @OnEachTransport
    void aSessionThatMeetsAResetIsNotLoggedAndOneThatThrowsIs(Rig rig) throws Exception {
        var running = new CompletableFuture<Thread>();
        Peer peer = serve(rig, view -> {
            running.complete(Thread.currentThread());
            echo(view);
        });
        peer.expectEcho("hello\n");
        peer.reset();
        running.get().join();
        var failure = new IOException("the database is down");
        serve(rig, _ -> {
                    throw failure;
                })
                .expectEnd();
        until("it is logged", () -> !rig.logged().isEmpty());
        assertThat(rig.logged()).singleElement().matches(entry -> failure.equals(entry.getThrown()));
    }

    @OnEachTransport
    void aSessionAnswersWhatCameBeforeBadInput(Rig rig) throws Exception {
        Peer peer = serve(rig, view -> {
            try {
                echo(view);
            } catch (IOException e) {
                view.send("sorry");
                throw e;
            }
        });
        peer.send(new byte[] {'a', '\n', (byte) 0xff, '\n', 'b', '\n'});
        assertThat(new String(peer.readAll(), UTF_8)).isEqualTo("a\nsorry\n");
        until("it is logged", () -> !rig.logged().isEmpty());
        assertThat(rig.logged().getFirst().getThrown()).hasCauseInstanceOf(MalformedTextException.class);
    }

    @OnEachTransport
    void aGracefulShutdownLetsASessionAnswerAndEndsOneThatWaits(Rig rig) throws Exception {
        var working = new CountDownLatch(1);
        var proceed = new CountDownLatch(1);
        Peer busy = serve(rig, view -> {
            String request = view.receive();
            working.countDown();
            proceed.await();
            view.send(request);
            echo(view);
        });
        Peer idle = serve(rig, BlockingChannelTest::echo);
        idle.expectEcho("hello\n");
        busy.send("request\n");
        working.await();
        var ended = rig.group().shutdownGracefully();
        idle.expectEnd();
        idle.close();
        proceed.countDown();
        assertThat(new String(busy.readAll(), UTF_8)).isEqualTo("request\n");
        busy.close();
        await(ended);
        assertThat(rig.logged()).isEmpty();
    }

    @OnEachTransport
    void itRefusesToBlockALoop(Rig rig) throws Exception {
        Ends ends = connect(rig);
        assertThatThrownBy(() -> await(rig.loop().submit(() -> ends.view.receive())))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("event loop");
    }
}
