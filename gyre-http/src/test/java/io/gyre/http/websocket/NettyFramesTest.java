package io.gyre.http.websocket;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.CloseWebSocketFrame;
import io.netty.handler.codec.http.websocketx.PingWebSocketFrame;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.Utf8FrameValidator;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketFrameAggregator;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Gives generated frames to Gyre's decoder and to Netty's. Where both accept, they must agree. */
class NettyFramesTest {
    private static final int LIMIT = 1 << 20;

    @Test
    void bothReadValidInputAlike() throws Exception {
        for (int seed = 0; seed < Conversations.SEEDS; seed++) {
            Decoding end = seed % 2 == 0 ? Decoding.SERVER : Decoding.CLIENT;
            Bytes input = Conversations.generate(random(seed), end).input();

            assertThat(end.read(input).clean())
                    .as("seed %d", seed)
                    .isEqualTo(netty(end.role(), input).clean());
        }
    }

    @Test
    void onDamagedInputTheyAgreeUntilOneRefuses() throws Exception {
        int bothAccepted = 0;
        for (int seed = 0; seed < Conversations.SEEDS; seed++) {
            Random random = random(seed);
            Decoding end = (seed % 2 == 0 ? Decoding.SERVER : Decoding.CLIENT).limitedTo(LIMIT);
            Bytes input = Conversations.damage(
                    random, Conversations.generate(random, end).input());
            var ours = end.read(input);
            var theirs = netty(end.role(), input);

            int common = Math.min(ours.events().size(), theirs.events().size());
            assertThat(ours.events().subList(0, common))
                    .as("seed %d", seed)
                    .isEqualTo(theirs.events().subList(0, common));
            if (ours.error() == null && theirs.error() == null) {
                assertThat(ours.events()).as("seed %d", seed).isEqualTo(theirs.events());
                bothAccepted++;
            }
        }
        assertThat(bothAccepted).isGreaterThan(Conversations.SEEDS / 10);
    }

    private static Random random(int seed) {
        return new Random(seed * 0x9e3779b97f4a7c15L);
    }

    private static Decoding.Outcome netty(Role role, Bytes input) {
        var recorder = new Recorder();
        var channel = new EmbeddedChannel(
                new WebSocket13FrameDecoder(role == Role.SERVER, false, LIMIT),
                new Utf8FrameValidator(),
                new WebSocketFrameAggregator(LIMIT),
                recorder);
        channel.writeInbound(Unpooled.wrappedBuffer(input.toByteArray()));
        var outcome = new Decoding.Outcome(List.copyOf(recorder.events), recorder.error);
        channel.finishAndReleaseAll();
        return outcome;
    }

    private static final class Recorder extends SimpleChannelInboundHandler<WebSocketFrame> {
        private final List<Object> events = new ArrayList<>();
        private Exception error;

        @Override
        protected void channelRead0(ChannelHandlerContext context, WebSocketFrame frame) throws ProtocolException {
            if (error == null) {
                events.add(event(frame));
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable refusal) {
            error = (Exception) refusal;
        }
    }

    private static Object event(WebSocketFrame frame) throws ProtocolException {
        Bytes payload = Bytes.copyOf(frame.content().nioBuffer());
        return switch (frame) {
            case TextWebSocketFrame _ -> Message.received(Frames.TEXT, payload);
            case BinaryWebSocketFrame _ -> Message.binary(payload);
            case CloseWebSocketFrame _ -> CloseStatus.fromPayload(payload);
            case PingWebSocketFrame _ -> new Decoding.Ping(payload);
            default -> new Decoding.Pong(payload);
        };
    }
}
