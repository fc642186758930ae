package io.gyre.examples.blobs;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Codec;
import io.gyre.channel.Limits;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * A request or a reply. On the wire, with little-endian numbers:
 *
 * <pre>
 * 4 bytes   the length of the body
 * the body  a byte for the kind, the payload's size as a varint, and the payload in zlib's format
 * 4 bytes   the CRC-32 of the body
 * </pre>
 */
record Message(int kind, Bytes payload) {
    static final Codec<Message, Message> CODEC = Codec.of(() -> Message::decode, Message::encode);

    private static final int WORD = 4;

    private void encode(Buffer out) {
        // The length is known only after compressing, so its place is filled in afterwards.
        int lengthAt = out.size();
        out.writeUnsignedLe(WORD, 0).writeUnsigned(1, kind).writeVarint(payload.size());
        try (var deflater = new Deflater(Deflater.BEST_SPEED)) {
            payload.deflate(0, payload.size(), deflater, true, out);
        }
        int length = out.size() - lengthAt - WORD;
        out.setUnsignedLe(lengthAt, WORD, length).writeUnsignedLe(WORD, crc(out, lengthAt + WORD, length));
    }

    private static @Nullable Message decode(Buffer in, Limits limits) throws IOException {
        if (in.size() < WORD) {
            return null;
        }
        long length = in.getUnsignedLe(0, WORD);
        limits.checkFrame(length);
        if (in.size() < WORD + length + WORD) {
            return null;
        }
        Buffer body = in.lend(WORD, (int) length);
        if (in.readUnsignedLe(WORD) != crc(body, 0, body.size())) {
            throw new ProtocolException("a message fails its checksum");
        }
        if (body.isEmpty() || body.varintWidth(1) < 0) {
            throw new ProtocolException("a message ends before its payload's size");
        }
        int kind = (int) body.readUnsigned(1);
        long size = body.readVarint();
        limits.checkFrame(size);
        return new Message(kind, inflate(body, (int) size));
    }

    private static Bytes inflate(Buffer compressed, int size) throws ProtocolException {
        Buffer payload = new Buffer();
        try (var inflater = new Inflater()) {
            // One byte more than was declared is enough to catch a payload that would expand without end.
            int used = compressed.inflate(0, compressed.size(), inflater, size + 1, payload);
            if (!inflater.finished() || used != compressed.size() || payload.size() != size) {
                throw new ProtocolException("a payload does not have the " + size + " bytes that it declares");
            }
        } catch (DataFormatException e) {
            throw new ProtocolException("a payload is not in zlib's format: " + e.getMessage());
        }
        return payload.readBytes();
    }

    private static long crc(Buffer bytes, int index, int length) {
        var crc = new CRC32();
        bytes.checksum(index, length, crc);
        return crc.getValue();
    }
}
