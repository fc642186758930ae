package io.gyre.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import io.gyre.codec.Codecs;
import io.gyre.loop.internal.LoopCore;
import io.gyre.sim.Harness;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.FixedLengthFrameDecoder;
import io.netty.handler.codec.LineBasedFrameDecoder;
import io.netty.handler.codec.MessageToMessageEncoder;
import io.netty.handler.codec.compression.JdkZlibDecoder;
import io.netty.handler.codec.compression.JdkZlibEncoder;
import io.netty.handler.codec.compression.ZlibWrapper;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.redis.ArrayRedisMessage;
import io.netty.handler.codec.redis.FullBulkStringRedisMessage;
import io.netty.handler.codec.redis.RedisArrayAggregator;
import io.netty.handler.codec.redis.RedisBulkStringAggregator;
import io.netty.handler.codec.redis.RedisDecoder;
import io.netty.handler.codec.redis.RedisEncoder;
import io.netty.handler.codec.redis.RedisMessage;
import io.netty.handler.codec.stomp.StompFrame;
import io.netty.handler.codec.stomp.StompSubframeAggregator;
import io.netty.handler.codec.stomp.StompSubframeDecoder;
import io.netty.handler.codec.stomp.StompSubframeEncoder;
import io.netty.handler.codec.string.StringDecoder;
import io.netty.handler.codec.string.StringEncoder;
import io.netty.handler.timeout.IdleStateHandler;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NettyCodecsTest {
    private final List<Object> received = new ArrayList<>();

    private static <T> Harness.OfBytes<T> stage(Class<T> type, Handler<T, T> handler, ChannelHandler... handlers) {
        return Harness.ofBytes(pipeline ->
                pipeline.add(NettyCodecs.newStage(type, type, handlers)).handle(handler));
    }

    private <T> Harness.OfBytes<T> recording(Class<T> type, ChannelHandler... handlers) {
        return stage(type, (_, message) -> received.add(message), handlers);
    }

    private static ChannelHandler lines() {
        return new LineBasedFrameDecoder(Integer.MAX_VALUE);
    }

    /** Has every message written back twice, which would fail if a write used its message up. */
    private static <T> void assertEchoesTwice(String wire, int piece, Class<T> type, ChannelHandler... handlers) {
        Handler<T, T> twice = (channel, message) -> {
            channel.write(message);
            channel.write(message);
        };
        try (var harness = stage(type, twice, handlers)) {
            String input = wire.repeat(3);
            for (int at = 0; at < input.length(); at += piece) {
                harness.feed(input.substring(at, Math.min(at + piece, input.length())));
            }
            harness.endInput();
            assertThat(harness.closeCause()).isNull();
            assertThat(harness.output().toString(UTF_8)).isEqualTo(wire.repeat(6));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 7, 100_000})
    @SuppressWarnings("deprecation") // The aggregator's other constructor is not in the oldest Netty.
    void redisAndStompMessagesNeedNoRetainAtAnySplit(int piece) {
        assertEchoesTwice(
                "*2\r\n$3\r\nGET\r\n$3000\r\n" + "k".repeat(3000) + "\r\n",
                piece,
                RedisMessage.class,
                new RedisDecoder(),
                new RedisBulkStringAggregator(),
                new RedisArrayAggregator(),
                new RedisEncoder());
        assertEchoesTwice(
                "SEND\ncontent-length:5\n\nhello\0",
                piece,
                StompFrame.class,
                new StompSubframeDecoder(),
                new StompSubframeAggregator(1000),
                new StompSubframeEncoder());
    }

    /** A compressor reads its input to the end, and the Redis encoder passes it the very buffers of an array's elements. */
    @Test
    void anEncoderBehindAnotherDoesNotUseUpAMessagesParts() throws IOException {
        var array = new ArrayRedisMessage(
                List.of(new FullBulkStringRedisMessage(Unpooled.wrappedBuffer("hello".getBytes(UTF_8)))));
        try (var harness = recording(RedisMessage.class, new JdkZlibEncoder(ZlibWrapper.GZIP), new RedisEncoder())) {
            harness.channel().write(array);
            harness.channel().write(array);
            harness.endInput();
            assertThat(new GZIPInputStream(harness.output().toInputStream()).readAllBytes())
                    .asString(UTF_8)
                    .isEqualTo("*1\r\n$5\r\nhello\r\n".repeat(2));
        }
    }

    @Test
    void whatADecoderPassesOnAsItRemovesItselfIsNotTakenForAMessageCutShort() {
        var preamble = new ByteToMessageDecoder() {
            @Override
            protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
                in.skipBytes(1);
                context.pipeline().remove(this);
            }
        };
        try (var harness = recording(String.class, preamble, new StringDecoder())) {
            harness.feed("!hello");
            harness.endInput();
            assertThat(received).containsExactly("hello");
            assertThat(harness.closeCause()).isNull();
        }
    }

    @Test
    void aFrameFromAnEarlierLayerArrivesWhole() {
        try (var harness = Harness.ofBytes(pipeline -> pipeline.add(Codecs.lentLengthPrefixed(2))
                .add(NettyCodecs.newStage(String.class, String.class, new StringDecoder(), new StringEncoder()))
                .handle(Channel::write))) {
            Bytes frame = new Buffer()
                    .writeShort(9000)
                    .writeString("x".repeat(9000), UTF_8)
                    .readBytes();
            harness.feed(frame);
            assertThat(harness.output()).isEqualTo(frame);
        }
    }

    @Test
    void aHandlersOwnWritesAreFramesOfTheirOwnAndOutlastItsFailure() {
        var complainer = new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
                context.write("no");
                context.write("bye");
                throw new IOException("injected");
            }
        };
        try (var harness = Harness.ofBytes(pipeline -> pipeline.add(Codecs.lentLengthPrefixed(1))
                .add(NettyCodecs.newStage(String.class, String.class, new StringEncoder(), complainer))
                .handle(Channel::write))) {
            harness.feed("\1?");
            harness.endInput();
            assertThat(harness.output()).isEqualTo(Bytes.of("\2no\3bye"));
            assertThat(harness.closeCause()).hasMessage("injected");
        }
    }

    @Test
    void aMessageOfNoBytesAddsNothingToAStream() {
        try (var harness = recording(Bytes.class)) {
            List.of("a", "", "b").forEach(text -> harness.channel().write(Bytes.of(text)));
            harness.endInput();
            assertThat(harness.output()).isEqualTo(Bytes.of("ab"));
            assertThat(harness.closeCause()).isNull();
        }
    }

    @Test
    void aPauseStopsTheDecoderAndTheRestWaitsAsBytes() {
        var decoded = new AtomicInteger();
        var counter = new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object message) {
                decoded.incrementAndGet();
                context.fireChannelRead(message);
            }
        };
        Handler<Bytes, Bytes> pausing = (channel, message) -> {
            received.add(message);
            if (received.size() == 1) {
                channel.pause();
            }
        };
        try (var harness = stage(Bytes.class, pausing, new FixedLengthFrameDecoder(8), counter)) {
            harness.feed("12345678".repeat(2000));
            assertThat(received).hasSize(1);
            assertThat(decoded).hasValueLessThanOrEqualTo(CodecInput.PIECE_BYTES / 8);
            harness.channel().resume();
            harness.endInput();
            assertThat(received).hasSize(2000).containsOnly(Bytes.of("12345678"));
        }
    }

    @Test
    void aMessageThatNeverEndsCountsAsTheGroupsMemoryAndMeetsTheFrameLimit() {
        try (var harness = recording(Bytes.class, lines())) {
            var pool = LoopCore.of(harness.channel().loop()).pool();
            harness.feed("x".repeat(1_000_000));
            assertThat(harness.isClosed()).isFalse();
            assertThat(pool.heldBytes()).isGreaterThanOrEqualTo(1_000_000);
            harness.feed("x".repeat(100_000));
            harness.endInput();
            assertThat(harness.closeCause())
                    .isInstanceOf(LimitExceededException.class)
                    .hasMessageContaining("maxFrameBytes");
            assertThat(pool.heldBytes()).isLessThan(1_000_000);
        }
    }

    @Test
    void aMessageCutShortIsAnError() {
        try (var harness = recording(Bytes.class, lines())) {
            harness.feed("one\ntw");
            harness.endInput();
            assertThat(received).containsExactly(Bytes.of("one"));
            assertThat(harness.closeCause()).isInstanceOf(EOFException.class);
        }
    }

    @Test
    void aMessageMarkedAsBadClosesTheChannelBehindTheGoodOnes() {
        try (var harness = recording(MqttMessage.class, new MqttDecoder())) {
            // A ping, and then a publication with the quality of service 3.
            harness.feed(Bytes.copyOf(new byte[] {(byte) 0xC0, 0, 0x36, 0}));
            harness.endInput();
            assertThat(received).hasSize(1);
            assertThat(harness.closeCause())
                    .isInstanceOf(DecoderException.class)
                    .hasMessageContaining("QOS");
        }
    }

    @Test
    void aMessageOfTheWrongTypeIsNamedInEitherDirection() {
        try (var harness = recording(Integer.class, lines(), new StringDecoder())) {
            harness.feed("one\n");
            harness.endInput();
            assertThat(harness.closeCause()).hasMessageContainingAll("java.lang.String", "java.lang.Integer");
        }
        try (var harness = recording(Integer.class, new StringEncoder())) {
            harness.channel().write(1);
            harness.endInput();
            assertThat(harness.closeCause()).hasMessageContaining("encodes a java.lang.Integer");
        }
    }

    @Test
    void anEncoderThatFailsHalfWaySendsNothingOfThatMessageOrAnyLater() {
        var encoder = new MessageToMessageEncoder<String>() {
            @Override
            protected void encode(ChannelHandlerContext context, String text, List<Object> out) throws IOException {
                ByteBuf bytes = context.alloc().buffer();
                out.add(bytes.writeBytes(text.getBytes(UTF_8)));
                if (text.equals("bad")) {
                    throw new IOException("injected");
                }
            }
        };
        try (var harness = recording(String.class, encoder)) {
            List.of("good", "bad", "later").forEach(harness.channel()::write);
            harness.endInput();
            assertThat(harness.output()).isEqualTo(Bytes.of("good"));
            assertThat(harness.closeCause()).hasRootCauseMessage("injected");
        }
    }

    @Test
    void aHandlersOwnCloseComesAfterWhatItDeliveredAndWrote() {
        var closer = new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object message) {
                boolean quit = ((ByteBuf) message).toString(UTF_8).equals("quit");
                context.fireChannelRead(message);
                if (quit) {
                    context.writeAndFlush("bye");
                    context.close();
                }
            }

            @Override
            public void handlerRemoved(ChannelHandlerContext context) {
                received.add("removed");
            }
        };
        try (var harness = recording(Bytes.class, lines(), new StringEncoder(), closer)) {
            harness.feed("quit\nlate\n");
            assertThat(harness.isOutputEnded() || harness.isClosed()).isTrue();
            harness.endInput();
            assertThat(harness.output()).isEqualTo(Bytes.of("bye"));
            assertThat(received).containsExactly(Bytes.of("quit"), "removed");
            assertThat(harness.closeCause()).isNull();
        }
    }

    @Test
    void aTimerIsRefusedWithTheRemedy() {
        try (var harness = recording(Bytes.class, new IdleStateHandler(1, 0, 0))) {
            harness.endInput();
            assertThat(harness.closeCause()).rootCause().hasMessageContaining("setTimeout");
        }
    }

    private static Bytes gzip(String text) throws IOException {
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(text.getBytes(UTF_8));
        }
        return Bytes.copyOf(packed.toByteArray());
    }

    @SuppressWarnings("deprecation") // The decoder is given no limit of its own, so that Gyre's is under test.
    private static ByteFilter gzipFilter() {
        return NettyCodecs.newFilter(new JdkZlibDecoder(ZlibWrapper.GZIP), new JdkZlibEncoder(ZlibWrapper.GZIP));
    }

    @ParameterizedTest
    @ValueSource(strings = {"close", "shutdownOutput", "remove"})
    void compressionWritesItsTrailerHoweverTheOutputEnds(String ending) throws IOException {
        String text = "a line\n".repeat(5000);
        ByteFilter filter = gzipFilter();
        Handler<String, String> echo = (channel, line) -> {
            switch (line) {
                case "close" -> channel.close();
                case "shutdownOutput" -> channel.shutdownOutput();
                case "remove" -> channel.remove(filter);
                default -> channel.write(line);
            }
        };
        try (var harness = Harness.ofBytes(
                pipeline -> pipeline.add(filter).add(Codecs.lines()).handle(echo))) {
            harness.feed(gzip(text + ending + "\n"));
            assertThat(new GZIPInputStream(harness.output().toInputStream()).readAllBytes())
                    .asString(UTF_8)
                    .isEqualTo(text);
            harness.endInput();
            assertThat(harness.closeCause()).isNull();
        }
    }

    @Test
    void theDensestDeflatePassesTheDefaultLimitsAndNotSmallerOnes() throws IOException {
        Bytes dense = gzip("x".repeat(6_000_000));
        for (Limits limits :
                List.of(Limits.DEFAULT, Limits.DEFAULT.withMaxFrameBytes(10_000).withMaxUnreadBytes(100_000))) {
            var total = new AtomicInteger();
            try (var harness =
                    Harness.ofBytes(pipeline -> pipeline.add(gzipFilter()).handle((_, in) -> {
                        total.addAndGet(in.size());
                        in.clear();
                    }))) {
                harness.channel().setLimits(limits);
                harness.feed(dense);
                harness.endInput();
                if (limits == Limits.DEFAULT) {
                    assertThat(total).hasValue(6_000_000);
                } else {
                    assertThat(total).hasValueLessThanOrEqualTo(100_000);
                    assertThat(harness.closeCause()).hasMessageContaining("maxUnreadBytes");
                }
            }
        }
    }

    @Test
    void aStageRefusesASecondConnection() {
        ByteFilter shared = gzipFilter();
        for (boolean second : new boolean[] {false, true}) {
            try (var harness = Harness.ofBytes(pipeline -> pipeline.add(shared).handle(Channel::write))) {
                harness.endInput();
                assertThat(String.valueOf(harness.closeCause()).contains("one connection"))
                        .isEqualTo(second);
            }
        }
    }
}
