package io.gyre.codec;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Decoder;
import io.gyre.channel.LimitExceededException;
import io.gyre.channel.Limits;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Alternates between a header, which another decoder reads, and the body whose length it gives. */
final class BodyDecoder<H> implements Decoder<BodyPart<H>> {
    private static final int CHUNK_BYTES = 64 * 1024;

    private final Decoder<H> headers;
    private final ToLongFunction<? super H> lengthOf;
    private final long maxBodyBytes;
    private boolean inBody;
    private long length;
    private long received;

    BodyDecoder(Decoder<H> headers, ToLongFunction<? super H> lengthOf, long maxBodyBytes) {
        this.headers = headers;
        this.lengthOf = lengthOf;
        this.maxBodyBytes = maxBodyBytes;
    }

    @Override
    public @Nullable BodyPart<H> decode(Buffer in, Limits limits) throws Exception {
        if (!inBody) {
            return begin(headers.decode(in, limits));
        }
        if (received == length) {
            inBody = false;
            return new BodyPart.End<>();
        }
        int size = (int) Math.min(length - received, Math.min(in.size(), CHUNK_BYTES));
        received += size;
        return size == 0 ? null : new BodyPart.Chunk<>(in.readBytes(size));
    }

    @Override
    public @Nullable BodyPart<H> decodeLast(Buffer in, Limits limits) throws Exception {
        // The headers' decoder may have waited for the end of input to finish a header, so the bytes that are left can
        // still hold a body and more headers.
        BodyPart<H> part = decode(in, limits);
        if (part != null) {
            return part;
        }
        if (inBody) {
            throw new EOFException("the input ended " + received + " bytes into a body of " + length);
        }
        return begin(headers.decodeLast(in, limits));
    }

    private @Nullable BodyPart<H> begin(@Nullable H decoded) throws IOException {
        if (decoded == null) {
            return null;
        }
        H header = onHeap(decoded);
        length = lengthOf.applyAsLong(header);
        if (length < 0) {
            throw new ProtocolException("a header gives its body the length " + length);
        }
        if (length > maxBodyBytes) {
            throw new LimitExceededException("the length of a body", length, "maxBodyBytes", maxBodyBytes);
        }
        inBody = true;
        received = 0;
        return new BodyPart.Header<>(header, length);
    }

    /** A handler needs a header for as long as its body takes to arrive, and a lent frame would not last that long. */
    @SuppressWarnings("unchecked") // Buffer is final, so the copy has the type of the original.
    private static <H> H onHeap(H header) {
        return header instanceof Buffer frame ? (H) new Buffer().write(frame) : header;
    }
}
