package io.gyre.bench.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.ByteSequence;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Filter;
import io.gyre.channel.Layer;
import io.gyre.channel.Pipeline;
import io.gyre.channel.Stage;
import io.gyre.channel.StageContext;
import io.gyre.codec.Codecs;
import java.io.IOException;
import java.util.zip.CRC32C;

/** Five different stages: frames, a checksum, text, a parser and a quota. {@link NettyStages} is its twin. */
final class GyreStages {
    private GyreStages() {}

    static Channel<Request> build(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(Codecs.lentLengthPrefixed(4))
                .add(new Checksum())
                .add(Codecs.framesAsText(UTF_8))
                .add(Layer.<String, Request, Request, String>mapping(Request::parse, Request::format))
                .add(new Quota())
                .handle(Channel::write);
    }

    /** Like its twin, it reads the checksum in place, and appends it in pooled memory. */
    private static final class Checksum implements Stage<Buffer, Bytes, Bytes, Buffer> {
        private final CRC32C crc = new CRC32C();
        private Buffer outgoing = new Buffer();

        @Override
        public void onOpen(StageContext<Bytes, Buffer> context) {
            outgoing = context.newBuffer();
        }

        @Override
        public void onMessage(StageContext<Bytes, Buffer> context, Buffer frame) throws IOException {
            int length = frame.size() - Integer.BYTES;
            if (sum(frame, length) != frame.getInt(length)) {
                throw new IOException("wrong checksum");
            }
            context.deliver(frame.getBytes(0, length));
        }

        @Override
        public void onWrite(StageContext<Bytes, Buffer> context, Bytes payload) {
            context.write(outgoing.write(payload).writeInt(sum(payload, payload.size())));
        }

        private int sum(ByteSequence bytes, int length) {
            crc.reset();
            bytes.checksum(0, length, crc);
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
