package io.gyre.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * On io_uring, a flush made during a read waits for the loop's batch. Handlers written for Netty take it for sent, so
 * whatever they do next must not lose it. The other transports send at once, and show the behaviour to match.
 */
class GyreBatchedReplyTest extends OnEachTransport {
    private static final byte[] REPLIES = {0, 1, 2};

    private Socket peer;

    private SocketChannel accept() throws Exception {
        peer = rig.connect(rig.server(recorder).childOption(ChannelOption.SO_SNDBUF, 64 * 1024));
        return (SocketChannel) recorder.channel();
    }

    /** Has the peer send a request, and returns what the action makes of the channel while that is being read. */
    private <T> T duringRead(SocketChannel channel, Function<SocketChannel, T> action) throws Exception {
        CompletableFuture<T> result = onRead(channel, action);
        peer.getOutputStream().write(9);
        return result.get(Rig.PATIENCE_SECONDS, TimeUnit.SECONDS);
    }

    private static <T> CompletableFuture<T> onRead(SocketChannel channel, Function<SocketChannel, T> action)
            throws InterruptedException {
        var result = new CompletableFuture<T>();
        channel.pipeline().addFirst(new SimpleChannelInboundHandler<ByteBuf>() {
            @Override
            protected void channelRead0(ChannelHandlerContext context, ByteBuf request) {
                result.complete(action.apply(channel));
            }
        });
        channel.eventLoop().submit(() -> {}).sync();
        return result;
    }

    private static List<ChannelFuture> reply(SocketChannel channel) {
        List<ChannelFuture> writes = new ArrayList<>();
        for (byte reply : REPLIES) {
            writes.add(channel.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {reply})));
        }
        return writes;
    }

    /** Replies and then takes the named steps. Returns the futures of the writes and of the steps that have one. */
    private List<ChannelFuture> replyAnd(String steps, SocketChannel channel) {
        List<ChannelFuture> futures = reply(channel);
        for (String step : steps.split(" ", -1)) {
            switch (step) {
                case "close" -> futures.add(channel.close());
                case "shutdownOutput" -> futures.add(channel.shutdownOutput());
                case "deregister" -> futures.add(channel.deregister());
                case "shutdownGracefully" -> rig.group.gyre().shutdownGracefully();
                case "shutdownNow" -> rig.group.gyre().shutdownNow();
                default -> throw new IllegalArgumentException(step);
            }
        }
        return futures;
    }

    private static void assertAllSucceed(List<ChannelFuture> futures) throws Exception {
        // Listeners need a loop, and some of these tests end theirs.
        Rig.await(() -> futures.stream().allMatch(ChannelFuture::isDone));
        assertThat(futures).allSatisfy(future -> assertThat(future.cause()).isNull());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "close",
                "close close",
                "close deregister",
                "close shutdownNow",
                "deregister close",
                "shutdownOutput",
                "shutdownOutput close",
                "shutdownOutput deregister close",
                "shutdownOutput shutdownGracefully",
                "shutdownGracefully",
                "shutdownNow"
            })
    void aServersRepliesArriveBeforeTheEnd(String steps) throws Exception {
        List<ChannelFuture> futures = duringRead(accept(), channel -> replyAnd(steps, channel));
        assertThat(peer.getInputStream().readAllBytes()).isEqualTo(REPLIES);
        assertAllSucceed(futures);
    }

    /** A client's close differs, as it also waits for its port to be free. */
    @ParameterizedTest
    @ValueSource(strings = {"close", "deregister close", "shutdownOutput close", "shutdownNow"})
    void aClientsRepliesArriveBeforeTheEnd(String steps) throws Exception {
        try (var listener = new ServerSocket(0, 1, Rig.ANY_PORT.getAddress())) {
            var client = (SocketChannel) rig.client()
                    .connect(listener.getLocalSocketAddress())
                    .sync()
                    .channel();
            try (Socket accepted = listener.accept()) {
                peer = accepted;
                List<ChannelFuture> futures = duringRead(client, channel -> replyAnd(steps, channel));
                assertThat(peer.getInputStream().readAllBytes()).isEqualTo(REPLIES);
                assertAllSucceed(futures);
            }
        }
    }

    @Test
    void repliesHaveLeftWhenADeregistrationCompletes() throws Exception {
        SocketChannel accepted = accept();
        assertAllSucceed(duringRead(accepted, channel -> replyAnd("deregister", channel)));
        assertThat(peer.getInputStream().readNBytes(REPLIES.length)).isEqualTo(REPLIES);
        accepted.close().sync();
    }

    @Test
    void aPeerThatEndsItsOutputWithItsRequestGetsEveryReply() throws Exception {
        SocketChannel accepted = accept();
        var replies = onRead(accepted, GyreBatchedReplyTest::reply);
        // The loop finds the request and the end together, and the end closes the channel.
        accepted.eventLoop()
                .submit(() -> {
                    peer.getOutputStream().write(9);
                    peer.shutdownOutput();
                    return null;
                })
                .sync();
        assertThat(peer.getInputStream().readAllBytes()).isEqualTo(REPLIES);
        assertAllSucceed(replies.get());
    }

    @ParameterizedTest
    @ValueSource(strings = {"close", "shutdownOutput"})
    void theOutputCountsAsEndedAtOnce(String step) throws Exception {
        record Afterwards(boolean outputShutdown, ChannelFuture write) {}
        Afterwards afterwards = duringRead(accept(), channel -> {
            replyAnd(step, channel);
            return new Afterwards(channel.isOutputShutdown(), channel.writeAndFlush(Unpooled.copyInt(7)));
        });
        assertThat(afterwards.outputShutdown()).isTrue();
        assertThat(afterwards.write().await().cause()).isInstanceOf(ClosedChannelException.class);
        assertThat(peer.getInputStream().readAllBytes()).isEqualTo(REPLIES);
    }

    /** Each region takes a send of its own, and one flush may make only {@code writeSpinCount} of them. */
    @ParameterizedTest
    @ValueSource(strings = {"close", "shutdownOutput"})
    void moreFlushesThanTheSpinCountAllLeave(String step, @TempDir Path directory) throws Exception {
        byte[] content = Rig.randomBytes(200);
        Path file = Files.write(directory.resolve("content"), content);
        duringRead(accept(), channel -> {
            for (int i = 0; i < content.length; i++) {
                channel.writeAndFlush(new DefaultFileRegion(file.toFile(), i, 1));
            }
            return replyAnd(step, channel);
        });
        assertThat(peer.getInputStream().readNBytes(content.length)).isEqualTo(content);
        assertThat(peer.getInputStream().readAllBytes()).isEqualTo(REPLIES);
    }

    @Test
    void aCloseBehindAReplyDoesNotWaitForAPeerThatReadsNothing() throws Exception {
        ByteBuf large = Unpooled.directBuffer(8 << 20).writeZero(8 << 20);
        ChannelFuture write = duringRead(accept(), channel -> {
            reply(channel);
            ChannelFuture stalled = channel.writeAndFlush(large);
            channel.close();
            return stalled;
        });
        assertThat(recorder.next(String.class)).isEqualTo(Recorder.INACTIVE);
        assertThat(write.await().cause()).isInstanceOf(ClosedChannelException.class);
        Rig.await(() -> large.refCnt() == 0);
    }
}
