package io.gyre.openssl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;

/**
 * What a server adds to its tickets, so that a resumed session looks as it does on the JDK's engine: the time when it
 * was created, and the certificates that the client sent behind its own. libssl encrypts and authenticates a ticket.
 */
final class TicketData {
    private TicketData() {}

    static void store(long ssl, Session session) {
        var data = new ByteArrayOutputStream();
        data.writeBytes(ByteBuffer.allocate(Long.BYTES)
                .putLong(session.getCreationTime())
                .array());
        NativeIdentity.encode(session.peerChain()).stream().skip(1).forEach(data::writeBytes);
        try (Arena arena = Arena.ofConfined()) {
            long copy = arena.allocateFrom(JAVA_BYTE, data.toByteArray()).address();
            C.SSL_SESSION_set1_ticket_appdata.require(C.SSL_get_session.require(ssl), copy, data.size());
        }
    }

    static void restore(long ssl, Session session) throws CertificateException {
        byte[] data;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(JAVA_LONG);
            MemorySegment length = arena.allocate(JAVA_LONG);
            C.SSL_SESSION_get0_ticket_appdata.require(
                    C.SSL_get_session.require(ssl), address.address(), length.address());
            data = Library.bytes(address.get(JAVA_LONG, 0), length.get(JAVA_LONG, 0));
        }
        List<X509Certificate> chain = new ArrayList<>();
        long own = C.SSL_get0_peer_certificate.call(ssl);
        if (own != 0) {
            chain.add(Der.certificate(own));
        }
        for (var rest = new ByteArrayInputStream(data, Long.BYTES, data.length - Long.BYTES); rest.available() > 0; ) {
            chain.add(Der.certificate(rest));
        }
        session.resume(ByteBuffer.wrap(data).getLong(), List.copyOf(chain));
    }
}
