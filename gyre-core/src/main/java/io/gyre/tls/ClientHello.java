package io.gyre.tls;

import io.gyre.buffer.Buffer;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLProtocolException;
import org.jspecify.annotations.Nullable;

/**
 * What a server must know of a client's first message before it makes an engine. The engine still judges the message,
 * and answers a malformed one with the proper alert.
 */
record ClientHello(boolean namesServer) {
    private static final int MESSAGE_HEADER = 4;
    private static final int MAX_BYTES = 64 * 1024;
    private static final int VERSION_AND_RANDOM = 34;
    private static final int SERVER_NAME_EXTENSION = 0;

    /** Reads the hello from whole records without consuming them, or returns null if more records must come. */
    static @Nullable ClientHello peek(Buffer records) throws SSLException {
        if (records.size() > MAX_BYTES) {
            throw new SSLProtocolException("the peer's ClientHello is longer than " + MAX_BYTES + " bytes");
        }
        ByteBuffer wire = ByteBuffer.allocate(records.size());
        records.get(0, wire);
        wire.flip();
        ByteBuffer message = ByteBuffer.allocate(wire.remaining());
        while (wire.hasRemaining()) {
            if (wire.get() != Records.HANDSHAKE) {
                return new ClientHello(false);
            }
            take(wire, Short.BYTES); // The version.
            message.put(takeField16(wire));
        }
        message.flip();
        if (message.remaining() < MESSAGE_HEADER) {
            return null;
        }
        int length = message.getInt() & 0xFF_FFFF;
        if (length > MAX_BYTES) {
            return new ClientHello(false);
        }
        return message.remaining() < length ? null : new ClientHello(hasServerName(take(message, length)));
    }

    private static boolean hasServerName(ByteBuffer body) {
        try {
            take(body, VERSION_AND_RANDOM);
            takeField8(body); // The session id.
            takeField16(body); // The cipher suites.
            takeField8(body); // The compression methods.
            for (ByteBuffer extensions = takeField16(body); extensions.hasRemaining(); takeField16(extensions)) {
                if (extensions.getShort() == SERVER_NAME_EXTENSION) {
                    return true;
                }
            }
            return false;
        } catch (BufferUnderflowException | IndexOutOfBoundsException _) {
            // It has no extensions, as TLS 1.2 allows, or it is malformed.
            return false;
        }
    }

    /** Takes a field that starts with a length of one byte. */
    private static ByteBuffer takeField8(ByteBuffer from) {
        return take(from, Byte.toUnsignedInt(from.get()));
    }

    /** Takes a field that starts with a length of two bytes. */
    private static ByteBuffer takeField16(ByteBuffer from) {
        return take(from, Short.toUnsignedInt(from.getShort()));
    }

    private static ByteBuffer take(ByteBuffer from, int length) {
        ByteBuffer field = from.slice(from.position(), length);
        from.position(from.position() + length);
        return field;
    }
}
