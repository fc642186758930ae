package io.gyre.openssl;

import static io.gyre.openssl.C.OPENSSL_sk_new_null;
import static io.gyre.openssl.C.OPENSSL_sk_pop_free;
import static io.gyre.openssl.C.OPENSSL_sk_push;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.ByteArrayInputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;

/** Moves objects between Java and libssl in their DER encoding. The native copies are wiped, as some hold secrets. */
final class Der {
    private Der() {}

    /** Makes an object with a {@code d2i} function. The caller frees it. */
    static long decode(C function, byte[] encoded) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment copy = arena.allocateFrom(JAVA_BYTE, encoded);
            try {
                return function.require(
                        0, arena.allocateFrom(JAVA_LONG, copy.address()).address(), encoded.length);
            } finally {
                copy.fill((byte) 0);
            }
        }
    }

    /** Makes a stack of objects, which the caller frees with {@link #freeAll}. */
    static long decodeAll(C function, List<byte[]> encoded, String freeFunction) {
        long stack = OPENSSL_sk_new_null.require();
        try {
            encoded.forEach(each -> OPENSSL_sk_push.require(stack, decode(function, each)));
            return stack;
        } catch (RuntimeException e) {
            freeAll(stack, freeFunction);
            throw e;
        }
    }

    static void freeAll(long stack, String freeFunction) {
        OPENSSL_sk_pop_free.call(stack, Library.find(freeFunction).address());
    }

    /** Encodes an object with an {@code i2d} function. */
    static byte[] encode(C function, long object) {
        long length = function.call(object, 0);
        if (length <= 0) {
            throw Errors.failed(function.name());
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment encoded = arena.allocate(length);
            function.require(
                    object, arena.allocateFrom(JAVA_LONG, encoded.address()).address());
            byte[] copy = encoded.toArray(JAVA_BYTE);
            encoded.fill((byte) 0);
            return copy;
        }
    }

    static X509Certificate certificate(long x509) throws CertificateException {
        return certificate(new ByteArrayInputStream(encode(C.i2d_X509, x509)));
    }

    /** Reads the next certificate of a stream. */
    static X509Certificate certificate(ByteArrayInputStream encoded) throws CertificateException {
        return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(encoded);
    }
}
