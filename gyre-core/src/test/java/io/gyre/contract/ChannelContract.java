package io.gyre.contract;

import static io.gyre.contract.Probe.Life.CLOSED;
import static io.gyre.contract.Probe.Life.END;
import static io.gyre.contract.Samples.KIB;
import static io.gyre.contract.Samples.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.AttributeKey;
import io.gyre.channel.Bootstrap;
import io.gyre.channel.Channel;
import io.gyre.channel.Codec;
import io.gyre.channel.Filter;
import io.gyre.channel.Initializer;
import io.gyre.channel.Layer;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.channel.Pause;
import io.gyre.channel.Server;
import io.gyre.channel.ServerBootstrap;
import io.gyre.channel.StageContext;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.loop.EventLoop;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import java.io.EOFException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/**
 * What a channel promises on any network, real or simulated. The peer is a Gyre client, and every wait is a {@link
 * LoopFuture#sync()}. No case assumes how the network splits a stream, or how much it buffers below a megabyte.
 */
public abstract class ChannelContract {
    private static final Duration BRIEF = Duration.ofMillis(20);
    private static final Duration LONG = Duration.ofMinutes(10);

    /** More than the sockets of a stalled connection hold. */
    private static final int FLOOD = 2 * MIB;

    /** The handler of the client that {@code open} connected. */
    private Probe<Buffer, Buffer> peer;

    /** The same group throughout a test. The subclass closes it, and looks for leaks. */
    protected abstract EventLoopGroup serverGroup();

    /** Likewise, for the clients. */
    protected abstract EventLoopGroup clientGroup();

    /** An address of the server's host, as a literal or a name. */
    protected abstract String host();

    private EventLoop clock() {
        return clientGroup().iterator().next();
    }

    private Probe<String, String> lineProbe() {
        return new Probe<>(clock());
    }

    private Probe<Buffer, Buffer> rawProbe() {
        return new Probe<>(clock());
    }

    private <W> Server serve(Limits limits, Initializer<Buffer, Buffer, W> pipeline) throws Exception {
        return new ServerBootstrap()
                .group(serverGroup())
                .childOption(StandardSocketOptions.SO_SNDBUF, 64 * KIB)
                .childLimits(limits)
                .childPipeline(pipeline)
                .bind(host(), 0)
                .sync();
    }

    private <W> Channel<W> connect(Server server, Initializer<Buffer, Buffer, W> pipeline) throws Exception {
        return new Bootstrap()
                .group(clientGroup())
                .option(StandardSocketOptions.SO_RCVBUF, 64 * KIB)
                .pipeline(pipeline)
                .connect(host(), server.port())
                .sync();
    }

    /** Starts a server, and connects a raw client that keeps its side open after the server's end. */
    private <W> Channel<Buffer> open(Limits limits, Initializer<Buffer, Buffer, W> pipeline) throws Exception {
        peer = rawProbe().whenInputEnds(_ -> {});
        return connect(serve(limits, pipeline), p -> p.handle(peer));
    }

    private <W> Channel<Buffer> open(Initializer<Buffer, Buffer, W> pipeline) throws Exception {
        return open(Limits.DEFAULT, pipeline);
    }

    private Channel<Buffer> openLines(Probe<String, String> server) throws Exception {
        return open(p -> p.add(Codecs.lines()).handle(server));
    }

    private static Buffer text(String text) {
        return new Buffer().writeString(text, UTF_8);
    }

    private static Buffer sample(int length) {
        return new Buffer().write(Samples.bytes(length));
    }

    private void expectReply(String text) throws Exception {
        peer.expectBytes(Bytes.of(text));
    }

    /** Expects the server's end of output, and closes in turn. */
    private void expectEndAndClose() throws Exception {
        peer.expect(END);
        peer.channel().close().sync();
    }

    /** Lets time pass on a channel's loop, for what must not happen. */
    private static void letPass(Channel<?> channel, Duration time) throws Exception {
        Promise<Void> passed = channel.loop().newPromise();
        var _ = channel.loop().schedule(() -> passed.succeed(null), time);
        passed.sync();
    }

    private static void expectNumbers(Probe<String, String> probe, int from, int to) throws Exception {
        for (int i = from; i < to; i++) {
            probe.expect(Integer.toString(i));
        }
    }

    // Life and order.

    @Test
    void aConnectionSeesOpenMessagesEndAndCloseInThatOrder() throws Exception {
        var server = lineProbe().whenMessage(Channel::write);
        Channel<Buffer> client = openLines(server);
        client.write(text("one\ntwo\r\nlast"));
        client.shutdownOutput().sync();

        server.expect("one", "two", "last", END, CLOSED);
        expectReply("one\ntwo\nlast\n");
        peer.expect(END, CLOSED);
        server.channel().closeFuture().sync();
        assertThat(server.channel().isOpen()).isFalse();
        assertThat(server.channel().remoteAddress()).isEqualTo(client.localAddress());
    }

    @Test
    void aLargeStreamIsEchoedExactly() throws Exception {
        Channel<Buffer> client = open(p -> p.handle(Channel::write));
        client.write(sample(FLOOD));
        peer.expectBytes(Samples.bytes(FLOOD));
    }

    @Test
    void writesFromOnAndOffTheLoopKeepTheirOrder() throws Exception {
        var server = lineProbe();
        Channel<Buffer> client = openLines(server);
        for (int i = 0; i < 200; i += 2) {
            client.write(text(i + "\n"));
            String next = (i + 1) + "\n";
            client.loop().submit(() -> client.write(text(next))).sync();
        }
        var _ = client.close();
        expectNumbers(server, 0, 200);
        server.expect(END, CLOSED);
    }

    @Test
    void thousandsOfTinyAndEmptyWritesArriveExactlyAndEveryFlushCompletes() throws Exception {
        var server = rawProbe();
        Channel<Buffer> client = open(p -> p.handle(server));
        var expected = new StringBuilder();
        List<LoopFuture<Void>> flushes = new ArrayList<>();
        for (int i = 0; i < 5000; i++) {
            String piece = i % 7 == 0 ? "" : i + ",";
            expected.append(piece);
            client.write(text(piece));
            if (i % 1250 == 0 || i == 4999) {
                flushes.add(client.flush());
            }
        }
        server.expectBytes(Bytes.of(expected.toString()));
        for (LoopFuture<Void> flush : flushes) {
            flush.sync();
        }
    }

    @Test
    void rawBytesLeftUnreadAreThereAtTheNextCall() throws Exception {
        var seen = new Trace(clock());
        Channel<Buffer> client = open(p -> p.handle((_, in) -> {
            if (in.size() >= 4) {
                seen.add(in.readString(4, UTF_8));
            }
        }));
        client.write(text("aaaabbbbcc"));
        seen.expect("aaaa", "bbbb");
        client.write(text("cc"));
        seen.expect("cccc");
    }

    // Half-close and close.

    @Test
    void aHalfOpenChannelHearsOfTheEndOnceAndCanStillReply() throws Exception {
        var server = lineProbe().whenInputEnds(_ -> {});
        openLines(server).shutdownOutput().sync();
        server.expect(END);
        Channel<String> channel = server.channel();
        for (int i = 0; i < 3; i++) {
            channel.pause();
            channel.resume();
            letPass(channel, Duration.ofMillis(2));
        }
        channel.write("late");
        channel.shutdownOutput().sync();

        expectReply("late\n");
        server.expect(CLOSED);
    }

    @Test
    void theEndOfOutputWaitsBehindABacklogAndRefusesLaterWrites() throws Exception {
        var server = rawProbe();
        Channel<Buffer> client = open(p -> p.handle(server));
        client.pause();
        Channel<Buffer> channel = server.channel();
        channel.write(sample(FLOOD));
        LoopFuture<Void> ended = channel.shutdownOutput();

        assertThat(channel.write(text("late"))).isFalse();
        assertThat(channel.isWritable()).isFalse();
        assertThatThrownBy(channel.writeAndFlush(text("late"))::sync).isInstanceOf(ClosedChannelException.class);
        assertThatThrownBy(channel.whenWritable()::sync).isInstanceOf(ClosedChannelException.class);
        client.resume();
        peer.expectBytes(Samples.bytes(FLOOD));
        peer.expect(END);
        ended.sync();
        client.write(text("still read"));
        server.expectBytes(Bytes.of("still read"));
    }

    @Test
    void closeDeliversWhatWasWritten() throws Exception {
        var server = rawProbe().whenOpen(channel -> {
            channel.write(sample(FLOOD));
            var _ = channel.close();
        });
        open(p -> p.handle(server));
        peer.expectBytes(Samples.bytes(FLOOD));
        expectEndAndClose();
        server.expect(CLOSED);
    }

    @Test
    void closingOnTheFirstOfABatchDeliversNoMore() throws Exception {
        var server = lineProbe().whenMessage((channel, _) -> channel.close());
        openLines(server).write(text(Samples.lines(0, 100)));
        expectEndAndClose();
        server.expect("0", CLOSED);
    }

    @Test
    void theLastReplySurvivesInputThatWasNeverRead() throws Exception {
        var server = lineProbe().whenMessage((channel, _) -> {
            channel.write("go away");
            var _ = channel.close();
        });
        Channel<Buffer> client = open(
                Limits.DEFAULT.withCloseLinger(LONG), p -> p.add(Codecs.lines()).handle(server));
        client.pause();
        client.writeAndFlush(text("hello\n").write(Samples.bytes(FLOOD))).sync();
        client.resume();

        expectReply("go away\n");
        expectEndAndClose();
        server.expect("hello", CLOSED);
    }

    @Test
    void closeStopsWaitingForAPeerThatNeverEnds() throws Exception {
        var server = rawProbe().whenMessage((channel, _) -> channel.close());
        open(Limits.DEFAULT.withCloseLinger(BRIEF), p -> p.handle(server)).write(text("x"));
        server.expect(Bytes.of("x"), CLOSED);
    }

    @Test
    void closeDoesNotLingerOnAQuietConnection() throws Exception {
        var server = rawProbe();
        open(Limits.DEFAULT.withCloseLinger(LONG), p -> p.handle(server));
        var _ = server.channel().close();
        server.expect(CLOSED);
    }

    @Test
    void closeGivesUpWithoutProgress() throws Exception {
        var server = rawProbe();
        open(Limits.DEFAULT.withCloseTimeout(BRIEF), p -> p.handle(server)).pause();
        LoopFuture<Void> flushed = server.channel().writeAndFlush(sample(FLOOD));
        LoopFuture<Void> closed = server.channel().close();

        var cause = server.expectFailure(SocketTimeoutException.class);
        assertThat(cause).hasMessageContaining("closeTimeout");
        assertThatThrownBy(flushed::sync).isSameAs(cause);
        assertThatThrownBy(closed::sync).isSameAs(cause);
    }

    @Test
    void abortDiscardsFailsEveryFutureAndResetsThePeer() throws Exception {
        var server = rawProbe();
        Channel<Buffer> client = open(p -> p.handle(server));
        client.pause();
        Channel<Buffer> channel = server.channel();
        var cause = new IOException("enough");
        List<LoopFuture<Void>> futures =
                List.of(channel.writeAndFlush(sample(FLOOD)), channel.whenWritable(), channel.closeFuture());
        channel.abort(cause);
        channel.abort(new IOException("only the first cause counts"));

        server.expect(new Probe.Failed(cause));
        for (LoopFuture<Void> future : futures) {
            assertThatThrownBy(future::sync).isSameAs(cause);
        }
        assertThatThrownBy(channel.flush()::sync).isSameAs(cause);
        assertThatThrownBy(channel.shutdownOutput()::sync).isSameAs(cause);
        assertThat(channel.queuedBytes()).isZero();
        client.resume();
        assertThatThrownBy(client.closeFuture()::sync).isInstanceOf(IOException.class);
    }

    // Errors.

    @Test
    void anUnhandledErrorClosesTheChannelAfterEarlierReplies() throws Exception {
        var server = lineProbe().whenMessage((channel, line) -> channel.write("" + Integer.parseInt(line)));
        openLines(server).write(text("1\nx\n3\n"));
        expectReply("1\n");
        expectEndAndClose();
        server.expect("1");
        server.expectError(NumberFormatException.class);
    }

    @Test
    void aHandledErrorLeavesTheChannelOpen() throws Exception {
        var server = lineProbe()
                .whenMessage((channel, line) -> channel.write("" + Integer.parseInt(line)))
                .whenError((channel, _) -> channel.write("what?"));
        openLines(server).write(text("1\nx\n3\n"));
        expectReply("1\nwhat?\n3\n");
    }

    @Test
    void anEncoderThatThrowsClosesTheChannelAndLeavesNoGap() throws Exception {
        var cause = new IOException("cannot encode");
        Probe<Buffer, String> server = new Probe<>(clock());
        open(p -> p.add(Layer.<Buffer, String>encoding((message, out) -> {
                    out.writeString(message, UTF_8);
                    if (message.equals("bad")) {
                        throw cause;
                    }
                }))
                .handle(server));
        Channel<String> channel = server.channel();
        channel.write("good");
        channel.write("bad");
        LoopFuture<Void> after = channel.writeAndFlush("after");

        assertThatThrownBy(after::sync).isSameAs(cause);
        expectReply("good");
        expectEndAndClose();
        server.expect(new Probe.Failed(cause));
    }

    @Test
    void aFrameCutShortIsAnError() throws Exception {
        Probe<Bytes, Bytes> server = new Probe<>(clock());
        Channel<Buffer> client = open(p -> p.add(Codecs.lengthPrefixed(4)).handle(server));
        client.write(new Buffer().writeInt(10).writeByte(1));
        var _ = client.shutdownOutput();
        server.expectError(EOFException.class);
    }

    @Test
    void aDecoderThatTakesNoBytesCannotHoldTheLoop() throws Exception {
        var seen = new Trace(clock());
        Codec<String, String> stuck = Codec.of(() -> (_, _) -> "again", (_, _) -> {});
        open(p -> {
                    Channel<String> channel = p.add(stuck).handle((_, _) -> {});
                    channel.closeFuture().addListener(closed -> seen.add(closed.cause()));
                    return channel;
                })
                .write(text("x"));
        expectEndAndClose();
        assertThat((Throwable) seen.next()).hasMessageContaining("takes no bytes");
    }

    // Pauses.

    @Test
    void aPauseTakesEffectAtTheNextMessageAndTheRestNeedsNoNewInput() throws Exception {
        var server = lineProbe().whenMessage((channel, line) -> {
            if (line.equals("0")) {
                channel.pause();
            }
        });
        openLines(server).writeAndFlush(text(Samples.lines(0, 100))).sync();
        server.expect("0");
        letPass(server.channel(), BRIEF);
        server.trace().expectNothing();
        server.channel().resume();
        expectNumbers(server, 1, 100);
    }

    @Test
    void theEndOfInputWaitsBehindPausedMessages() throws Exception {
        var server = lineProbe().whenMessage((channel, _) -> channel.pause());
        Channel<Buffer> client = open(p -> {
            Channel<String> channel = p.add(Codecs.lines()).handle(server);
            channel.pause();
            return channel;
        });
        String line = "x".repeat(KIB - 1);
        client.write(text((line + "\n").repeat(32)));
        var _ = client.shutdownOutput();
        Channel<String> channel = server.channel();
        letPass(channel, BRIEF);

        for (int i = 0; i < 32; i++) {
            channel.loop().submit(() -> {}).sync();
            server.trace().expectNothing();
            channel.resume();
            server.expect(line);
        }
        letPass(channel, BRIEF);
        server.trace().expectNothing();
        channel.resume();
        server.expect(END, CLOSED);
    }

    @Test
    void pausesAreIndependent() throws Exception {
        var server = lineProbe();
        Channel<Buffer> client = openLines(server);
        Channel<String> channel = server.channel();
        Pause other = channel.newPause();
        other.pause();
        other.pause();
        channel.pause();
        client.writeAndFlush(text("held\n")).sync();

        channel.resume();
        letPass(channel, BRIEF);
        server.trace().expectNothing();
        other.resume();
        server.expect("held");
    }

    @Test
    void pausingAndResumingOnEveryMessageLosesNothing() throws Exception {
        var server = lineProbe().whenMessage((channel, line) -> {
            channel.pause();
            if (line.endsWith("7")) {
                channel.loop().execute(channel::resume);
            } else {
                channel.resume();
            }
        });
        Channel<Buffer> client = openLines(server);
        for (int i = 0; i < 5000; i += 50) {
            client.writeAndFlush(text(Samples.lines(i, i + 50))).sync();
        }
        expectNumbers(server, 0, 5000);
    }

    // Water marks and limits.

    @Test
    void aFullQueueMakesAChannelUnwritableAndStopsItsReading() throws Exception {
        var writable = new Trace(clock());
        var server = rawProbe().whenWritable(channel -> writable.add(channel.queuedBytes()));
        Channel<Buffer> client = open(p -> p.handle(server));
        client.pause();
        Channel<Buffer> channel = server.channel();
        channel.write(sample(FLOOD));
        assertThat(channel.isWritable()).as("a write on its way counts").isFalse();
        LoopFuture<Void> whenWritable = channel.whenWritable();
        letPass(channel, BRIEF);
        client.writeAndFlush(text("x")).sync();
        letPass(channel, BRIEF);
        server.trace().expectNothing();
        assertThat(whenWritable.isDone()).isFalse();
        assertThat(channel.queuedBytes()).isGreaterThan(MIB);

        channel.setBackPressure(false);
        server.expect(Bytes.of("x"));
        client.resume();
        whenWritable.sync();
        assertThat((long) writable.next()).isLessThanOrEqualTo(Limits.DEFAULT.lowWaterMark());
        peer.expectBytes(Samples.bytes(FLOOD));
    }

    @Test
    void aProducerDrivenOnlyByWritabilityFinishes() throws Exception {
        Bytes all = Samples.bytes(MIB);
        var sent = new AtomicInteger();
        Probe.Step<Buffer> produce = channel -> {
            while (channel.isWritable() && sent.get() < MIB) {
                channel.write(new Buffer().write(all.slice(sent.getAndAdd(8 * KIB), 8 * KIB)));
            }
        };
        var server = rawProbe().whenWritable(produce);
        open(Limits.DEFAULT.withWaterMarks(KIB, 4 * KIB), p -> p.handle(server));
        Channel<Buffer> channel = server.channel();
        channel.flush().addListener(_ -> {
            while (channel.isWritable() && sent.get() < MIB) {
                var _ = channel.writeAndFlush(new Buffer().write(all.slice(sent.getAndAdd(8 * KIB), 8 * KIB)));
            }
        });
        peer.expectBytes(all);
    }

    @Test
    void anOversizedFrameIsRefusedAtItsLengthWithRoomForALastReply() throws Exception {
        Probe<Bytes, Bytes> server = new Probe<>(clock());
        server.whenError((channel, _) -> channel.write(Bytes.of("no")));
        Channel<Buffer> client = open(
                Limits.DEFAULT.withMaxFrameBytes(16),
                p -> p.add(Codecs.lengthPrefixed(1)).handle(server));
        client.write(new Buffer().writeByte(16).write(Samples.bytes(16)).writeByte(100));

        expectReply("\2no");
        expectEndAndClose();
        server.expect(Samples.bytes(16));
        assertThat(server.expectError(LimitExceededException.class).limit()).isEqualTo("maxFrameBytes");
    }

    @Test
    void limitsChangeOnALiveChannelFromTheNextMessage() throws Exception {
        var server = lineProbe()
                .whenMessage(
                        (channel, line) -> channel.setLimits(channel.limits().withMaxFrameBytes(2 * line.length())));
        open(Limits.DEFAULT.withMaxFrameBytes(2), p -> p.add(Codecs.lines()).handle(server))
                .write(text("12\n1234\n1\n123\n"));
        expectEndAndClose();
        server.expect("12", "1234", "1");
        server.expectError(LimitExceededException.class);
    }

    @Test
    void inputLeftUnreadHasALimit() throws Exception {
        var closed = new Trace(clock());
        open(Limits.DEFAULT.withMaxUnreadBytes(KIB), p -> {
                    Channel<Buffer> channel = p.handle((_, _) -> {});
                    channel.closeFuture().addListener(future -> closed.add(future.cause()));
                    return channel;
                })
                .write(sample(KIB + 1));
        expectEndAndClose();
        assertThat(((LimitExceededException) closed.next()).limit()).isEqualTo("maxUnreadBytes");
    }

    @Test
    void aWholeFrameMayExceedTheLimitOnUnreadInput() throws Exception {
        Probe<Bytes, Bytes> server = new Probe<>(clock());
        open(
                        Limits.DEFAULT.withMaxUnreadBytes(KIB),
                        p -> p.add(Codecs.lengthPrefixed(4)).handle(server))
                .write(new Buffer().writeInt(MIB).write(Samples.bytes(MIB)));
        server.expect(Samples.bytes(MIB));
    }

    @Test
    void theWriteQueueHasALimit() throws Exception {
        var server = rawProbe();
        open(Limits.DEFAULT.withMaxQueuedBytes(MIB), p -> p.handle(server)).pause();
        Channel<Buffer> channel = server.channel();
        Bytes piece = Samples.bytes(64 * KIB);
        int taken = 0;
        while (taken < 1000 && channel.write(new Buffer().write(piece))) {
            taken++;
        }
        assertThat(taken).isBetween(15, 64);
        assertThat(server.expectFailure(LimitExceededException.class).limit()).isEqualTo("maxQueuedBytes");
    }

    // Edits.

    /** Upper-cases the lines that come in, and brackets those that go out. */
    private static final class Loud implements Filter<String, String> {
        @Override
        public void onMessage(StageContext<String, String> context, String line) {
            context.deliver(line.toUpperCase(Locale.ROOT));
        }

        @Override
        public void onWrite(StageContext<String, String> context, String line) {
            context.write("[" + line + "]");
        }
    }

    @Test
    void aFilterJoinsAndLeavesBetweenTwoMessages() throws Exception {
        var loud = new Loud();
        open(p -> {
                    var lines = p.add(Codecs.lines());
                    var position = lines.position();
                    return lines.handle((channel, line) -> {
                        channel.write(line);
                        switch (line) {
                            case "on" -> position.insert(loud);
                            case "OFF" -> channel.remove(loud);
                            default -> {}
                        }
                    });
                })
                .write(text("a\non\nb\noff\nc\n"));
        expectReply("a\non\n[B]\n[OFF]\nc\n");
    }

    @Test
    void aFilterThatRemovesItselfPassesOnWhatItLeftInOrder() throws Exception {
        var server = rawProbe();
        var fourBytes = new Filter<Buffer, Buffer>() {
            int left = 4;

            @Override
            public void onMessage(StageContext<Buffer, Buffer> context, Buffer in) {
                if (--left == 0) {
                    context.channel().remove(this);
                }
                context.deliver(new Buffer().writeByte(in.readByte() + 1));
            }
        };
        open(p -> p.add(fourBytes).handle(server)).write(text("0123x"));
        server.expectBytes(Bytes.of("1234x"));
    }

    @Test
    void aFilterThatRemovesItselfIsNotOvertakenByMessagesThatWaitedForIt() throws Exception {
        var server = lineProbe();
        var words = new Filter<String, String>() {
            @Override
            public void onMessage(StageContext<String, String> context, String line) {
                List.of(line.split(" ", -1)).forEach(context::deliver);
            }
        };
        var once = new Filter<String, String>() {
            @Override
            public void onMessage(StageContext<String, String> context, String word) {
                context.channel().remove(this);
                context.deliver(word + "!");
            }
        };
        open(p -> p.add(Codecs.lines()).add(words).add(once).handle(server)).write(text("a b c\n"));
        server.expect("a!", "b", "c");
    }

    @Test
    void anUpgradeGivesLeftoversToTheNewLayersAndRetiresTheOldReference() throws Exception {
        Probe<Bytes, Bytes> frames = new Probe<>(clock());
        frames.whenOpen(channel -> channel.write(Bytes.of("new"))).whenMessage(Channel::write);
        var lines = lineProbe().whenMessage((channel, _) -> {
            channel.write("old");
            channel.upgrade(p -> p.add(Codecs.lengthPrefixed(1)).handle(frames));
        });
        Channel<Buffer> client = openLines(lines);
        client.write(text("switch\n\3a\nb\1c"));
        expectReply("old\n\3new\3a\nb\1c");

        Channel<String> old = lines.channel();
        assertThat(old.write("stale")).isFalse();
        assertThat(old.loop().submit(() -> old.write("stale")).sync()).isFalse();
        assertThat(old.isWritable()).isFalse();
        assertThatThrownBy(old.whenWritable()::sync).isInstanceOf(ClosedChannelException.class);
        var _ = client.shutdownOutput();
        frames.expect(Bytes.of("a\nb"), Bytes.of("c"), END, CLOSED);
        peer.expect(END);
        lines.expect("switch");
        lines.trace().expectNothing();
    }

    @Test
    void anUpgradeAtAPositionKeepsTheLayersBeforeIt() throws Exception {
        Probe<Integer, Integer> numbers = new Probe<>(clock());
        numbers.whenMessage((channel, number) -> channel.write(2 * number));
        open(p -> {
                    var lines = p.add(Codecs.lines());
                    var position = lines.position();
                    return lines.handle((_, _) -> position.upgrade(rest -> rest.add(
                                    Layer.<String, Integer, Integer, String>mapping(Integer::valueOf, String::valueOf))
                            .handle(numbers)));
                })
                .write(text("numbers\n1\n21\n"));
        expectReply("2\n42\n");
    }

    // Timeouts, timers, events and attributes.

    @Test
    void aReadTimeoutStandsStillWhilePausedAndThenClosesTheChannel() throws Exception {
        var server = rawProbe().whenOpen(channel -> {
            channel.pause();
            channel.setTimeout(Timeout.READ, BRIEF);
        });
        open(p -> p.handle(server));
        letPass(server.channel(), BRIEF.multipliedBy(3));
        server.trace().expectNothing();
        server.channel().resume();
        server.expect(Timeout.READ);
        server.expectFailure(SocketTimeoutException.class);
    }

    @Test
    void aTimeoutThatIsSurvivedStartsAgainUntilItIsStopped() throws Exception {
        var count = new AtomicInteger();
        var server = lineProbe().whenTimeout((channel, _) -> {
            channel.write("ping");
            if (count.incrementAndGet() == 3) {
                channel.setTimeout(Timeout.IDLE, Duration.ZERO);
            }
        });
        openLines(server);
        server.channel().setTimeout(Timeout.IDLE, Duration.ofMillis(5));
        expectReply("ping\nping\nping\n");
        letPass(server.channel(), BRIEF);
        assertThat(count).hasValue(3);
    }

    @Test
    void aWriteTimeoutRunsOnlyWhileBytesWait() throws Exception {
        var server = rawProbe();
        open(p -> p.handle(server)).pause();
        Channel<Buffer> channel = server.channel();
        channel.setTimeout(Timeout.WRITE, BRIEF);
        letPass(channel, BRIEF.multipliedBy(2));
        server.trace().expectNothing();
        channel.write(sample(FLOOD));
        server.expect(Timeout.WRITE);
        server.expectFailure(SocketTimeoutException.class);
    }

    @Test
    void aChannelsTimersRunAsItsCallbacksAndEndWithIt() throws Exception {
        var server = lineProbe().whenError((_, _) -> {});
        openLines(server);
        Channel<String> channel = server.channel();
        var thrown = new IllegalStateException("from a timer");
        LoopFuture<Void> far = channel.schedule(() -> server.trace().add("far"), LONG);
        channel.schedule(() -> server.trace().add("cancelled"), LONG).cancel(false);
        channel.schedule(() -> server.trace().add("near"), Duration.ofMillis(1)).sync();
        LoopFuture<Void> throwing = channel.schedule(
                () -> {
                    throw thrown;
                },
                Duration.ZERO);

        assertThatThrownBy(throwing::sync).isSameAs(thrown);
        channel.close().sync();
        server.expect("near", thrown, CLOSED);
        assertThat(far.isCancelled()).isTrue();
        assertThatThrownBy(channel.schedule(() -> {}, Duration.ZERO)::sync).isInstanceOf(CancellationException.class);
    }

    @Test
    void eventsPassEveryStageInOrderEvenWhilePaused() throws Exception {
        var server = lineProbe().whenOpen(Channel::pause);
        var marking = new Filter<String, String>() {
            @Override
            public void onEvent(StageContext<String, String> context, Object event) {
                context.fire(event + " seen");
            }
        };
        open(p -> p.add(Codecs.lines()).add(marking).handle(server));
        for (int i = 0; i < 200; i++) {
            server.channel().fire(i);
        }
        for (int i = 0; i < 200; i++) {
            server.expect(i + " seen");
        }
    }

    @Test
    void attributesBelongToOneConnectionAndLastThroughAnUpgrade() throws Exception {
        var user = new AttributeKey<String>("user");
        var upgraded = new AtomicReference<Channel<Buffer>>();
        var server = lineProbe().whenMessage((channel, line) -> {
            channel.set(user, line);
            upgraded.set(channel.upgrade(p -> p.handle((_, _) -> {})));
        });
        Channel<Buffer> client = openLines(server);
        client.write(text("ada\n"));
        server.expect("ada");

        assertThat(upgraded.get().get(user)).isEqualTo("ada");
        assertThat(upgraded.get().get(new AttributeKey<String>("user"))).isNull();
        assertThat(client.get(user)).isNull();
        upgraded.get().set(user, null);
        assertThat(upgraded.get().get(user)).isNull();
    }
}
