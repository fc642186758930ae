package io.gyre.tls;

import io.gyre.buffer.Buffer;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLProtocolException;

/**
 * What a server must know of a client's first message before it makes an engine. The engine still judges the message,
 * and answers a malformed one with the proper alert.
 */
record ClientHello(boolean namesServer) {
    private static final int MESSAGE_HEADER = 4;
    private static final int LENGTH_MASK = 0xFF_FFFF;
    private static final int MAX_BYTES = 64 * 1024;
    private static final int VERSION_AND_RANDOM = 34;
    private static final int SERVER_NAME_EXTENSION = 0;

    /** Finds where a hello ends. It looks at each record once, however many a peer splits the hello into. */
    static final class Framer {
        private int messageBytes;
        private int header;

        /** Takes note of the record that a buffer starts with, and returns whether that was the last to wait for. */
        boolean endsWith(Buffer record) throws SSLException {
            if (record.getByte(0) != Records.HANDSHAKE) {
                return true;
            }
            int body = Records.length(record) - Records.HEADER;
            for (int index = 0; index < body && messageBytes + index < MESSAGE_HEADER; index++) {
                header = (header << Byte.SIZE) | Byte.toUnsignedInt(record.getByte(Records.HEADER + index));
            }
            messageBytes += body;
            if (messageBytes < MESSAGE_HEADER) {
                return false;
            }
            int length = header & LENGTH_MASK;
            if (length > MAX_BYTES) {
                throw new SSLProtocolException(
                        "the peer's hello has " + length + " bytes, and the limit is " + MAX_BYTES);
            }
            return messageBytes - MESSAGE_HEADER >= length;
        }
    }

    /** Reads the hello from its records, without consuming them. */
    static ClientHello peek(Buffer records) {
        ByteBuffer wire = ByteBuffer.allocate(records.size());
        records.get(0, wire);
        wire.flip();
        ByteBuffer message = ByteBuffer.allocate(wire.remaining());
        while (wire.hasRemaining() && wire.get() == Records.HANDSHAKE) {
            take(wire, Short.BYTES); // The version.
            message.put(takeField16(wire));
        }
        return new ClientHello(hasServerName(message.flip()));
    }

    private static boolean hasServerName(ByteBuffer message) {
        try {
            ByteBuffer body = take(message, message.getInt() & LENGTH_MASK);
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
