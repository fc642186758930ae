package io.gyre.http.websocket;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.zip.Deflater;

/** Builds frames for tests, with none of the code under test. */
final class Wire {
    // First bytes.
    static final int TEXT = 0x81;
    static final int BINARY = 0x82;
    static final int CLOSE = 0x88;
    static final int PING = 0x89;
    static final int PONG = 0x8a;
    static final int TEXT_START = 0x01;
    static final int BINARY_START = 0x02;
    static final int MIDDLE = 0x00;
    static final int END = 0x80;
    static final int COMPRESSED = 0x40;

    private static final byte[] KEY = {0x37, (byte) 0xfa, 0x21, 0x3d};

    private Wire() {}

    /** A frame as a client sends it. */
    static Bytes masked(int first, Bytes payload) {
        byte[] bytes = payload.toByteArray();
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] ^= KEY[i % KEY.length];
        }
        return header(first, 0x80, bytes.length).write(KEY).write(bytes).readBytes();
    }

    static Bytes masked(int first, String payload) {
        return masked(first, Bytes.of(payload));
    }

    /** A frame as a server sends it. */
    static Bytes plain(int first, Bytes payload) {
        return header(first, 0, payload.size()).write(payload).readBytes();
    }

    static Bytes plain(int first, String payload) {
        return plain(first, Bytes.of(payload));
    }

    static Bytes frameFor(Role receiver, int first, Bytes payload) {
        return receiver == Role.SERVER ? masked(first, payload) : plain(first, payload);
    }

    private static Buffer header(int first, int maskBit, int length) {
        Buffer out = new Buffer().writeByte(first);
        if (length < 126) {
            return out.writeByte(maskBit | length);
        }
        return length < 65_536
                ? out.writeByte(maskBit | 126).writeShort(length)
                : out.writeByte(maskBit | 127).writeLong(length);
    }

    /** The payload of a close frame. */
    static Bytes status(int code, String reason) {
        return new Buffer().writeShort(code).write(Bytes.of(reason)).readBytes();
    }

    static Bytes hex(String digits) {
        return Bytes.copyOf(HexFormat.of().parseHex(digits.replace(" ", "")));
    }

    static Bytes join(Bytes... parts) {
        Buffer all = new Buffer();
        for (Bytes part : parts) {
            all.write(part);
        }
        return all.readBytes();
    }

    /** Bytes that do not compress. */
    static Bytes noise(int size) {
        byte[] bytes = new byte[size];
        new Random(size).nextBytes(bytes);
        return Bytes.copyOf(bytes);
    }

    static Bytes deflate(Bytes content) {
        try (Deflater deflater = new Deflater(Deflater.DEFAULT_COMPRESSION, true)) {
            return deflate(content, deflater);
        }
    }

    /** The payload of a compressed message, which may refer to what the deflater has seen before. */
    static Bytes deflate(Bytes content, Deflater deflater) {
        deflater.setInput(content.toByteArray());
        byte[] out = new byte[content.size() * 2 + 64];
        int size = deflater.deflate(out, 0, out.length, Deflater.SYNC_FLUSH);
        // A deflater has nothing to flush for an empty message, which the protocol spells as one zero.
        return size == 0 ? hex("00") : Bytes.copyOf(Arrays.copyOf(out, size - 4));
    }
}
