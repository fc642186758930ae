package io.gyre.bench.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Filter;
import io.gyre.channel.Layer;
import io.gyre.channel.Pipeline;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Five different stages: frames, a checksum, text, a parser and a quota. {@link NettyStages} is its twin. */
final class GyreStages {
    private GyreStages() {}

    static Channel<Request> build(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(Codecs.lengthPrefixed(4))
                .add(new Checksum())
                .add(Codecs.framesAsText(UTF_8))
                .add(Layer.<String, Request, Request, String>mapping(Request::parse, Request::format))
                .add(new Quota())
                .handle(Channel::write);
    }

    private static final class Checksum implements Filter<Bytes, Bytes> {
        private final CRC32C crc = new CRC32C();

        @Override
        public void onMessage(StageContext<Bytes, Bytes> context, Bytes frame) throws IOException {
            byte[] bytes = frame.toByteArray();
            int length = bytes.length - Integer.BYTES;
            if (sum(bytes, length) != ByteBuffer.wrap(bytes).getInt(length)) {
                throw new IOException("wrong checksum");
            }
            context.deliver(frame.slice(0, length));
        }

        @Override
        public void onWrite(StageContext<Bytes, Bytes> context, Bytes payload) {
            byte[] bytes = payload.toByteArray();
            ByteBuffer frame = ByteBuffer.allocate(bytes.length + Integer.BYTES);
            context.write(Bytes.copyOf(
                    frame.put(bytes).putInt(sum(bytes, bytes.length)).array()));
        }

        private int sum(byte[] bytes, int length) {
            crc.reset();
            crc.update(bytes, 0, length);
            return (int) crc.getValue();
        }
    }

    private static final class Quota implements Filter<Request, Request> {
        private final Unanswered unanswered = new Unanswered();

        @Override
        public void onMessage(StageContext<Request, Request> context, Request request) throws IOException {
            unanswered.add();
            context.deliver(request);
        }

        @Override
        public void onWrite(StageContext<Request, Request> context, Request reply) {
            unanswered.remove();
            context.write(reply);
        }
    }
}
