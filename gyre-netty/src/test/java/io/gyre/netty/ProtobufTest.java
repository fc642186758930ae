package io.gyre.netty;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.StringValue;
import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Pipeline;
import io.gyre.codec.Codecs;
import io.gyre.codec.LengthField;
import io.gyre.sim.Harness;
import io.netty.handler.codec.protobuf.ProtobufDecoder;
import io.netty.handler.codec.protobuf.ProtobufEncoder;
import io.netty.handler.codec.protobuf.ProtobufVarint32FrameDecoder;
import io.netty.handler.codec.protobuf.ProtobufVarint32LengthFieldPrepender;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Netty's protobuf codec as a stage, against protobuf's own delimited format. */
class ProtobufTest {
    enum Framing {
        GYRE,
        NETTY
    }

    private final List<StringValue> received = new ArrayList<>();

    private static Pipeline<StringValue, StringValue> protobuf(Pipeline<Buffer, Buffer> pipeline, Framing framing) {
        var decoder = new ProtobufDecoder(StringValue.getDefaultInstance());
        return switch (framing) {
            case GYRE ->
                pipeline.add(Codecs.lentLengthPrefixed(LengthField.varint()))
                        .add(NettyCodecs.newStage(
                                StringValue.class, StringValue.class, decoder, new ProtobufEncoder()));
            case NETTY ->
                pipeline.add(NettyCodecs.newStage(
                        StringValue.class,
                        StringValue.class,
                        new ProtobufVarint32FrameDecoder(),
                        decoder,
                        new ProtobufVarint32LengthFieldPrepender(),
                        new ProtobufEncoder()));
        };
    }

    private Harness.OfBytes<StringValue> echo(Framing framing) {
        return Harness.ofBytes(pipeline -> protobuf(pipeline, framing).handle((channel, message) -> {
            received.add(message);
            channel.write(message);
        }));
    }

    /** A message whose fields all have their defaults is a frame of no bytes, and must not get lost for that. */
    @ParameterizedTest
    @EnumSource
    void messagesLargeAndEmptyGoThereAndBackAtAnySplit(Framing framing) throws IOException {
        List<StringValue> messages = Stream.of("small", "", "x".repeat(CodecInput.PIECE_BYTES + 1), "")
                .map(StringValue::of)
                .toList();
        var out = new ByteArrayOutputStream();
        for (StringValue message : messages) {
            message.writeDelimitedTo(out);
        }
        byte[] wire = out.toByteArray();
        for (int piece : new int[] {1, 1000, wire.length}) {
            received.clear();
            try (var harness = echo(framing)) {
                for (int at = 0; at < wire.length; at += piece) {
                    harness.feed(Bytes.copyOf(Arrays.copyOfRange(wire, at, Math.min(at + piece, wire.length))));
                }
                harness.endInput();
                assertThat(harness.closeCause()).isNull();
                assertThat(received).isEqualTo(messages);
                assertThat(harness.output()).isEqualTo(Bytes.copyOf(wire));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aMalformedMessageClosesTheChannel(Framing framing) {
        try (var harness = echo(framing)) {
            // A frame of two bytes, whose string claims five.
            harness.feed(Bytes.copyOf(new byte[] {2, 0x0A, 5}));
            harness.endInput();
            assertThat(received).isEmpty();
            assertThat(harness.closeCause()).hasCauseInstanceOf(InvalidProtocolBufferException.class);
        }
    }
}
