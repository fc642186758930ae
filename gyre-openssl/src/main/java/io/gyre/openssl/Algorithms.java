package io.gyre.openssl;

import static io.gyre.openssl.C.EVP_CIPHER_fetch;
import static io.gyre.openssl.C.EVP_MD_fetch;

import java.lang.foreign.Arena;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The cipher and the hash of a TLS 1.3 suite. Each is fetched from libcrypto once and kept for good, because a fetch
 * takes a lock that all threads share.
 */
record Algorithms(long cipher, int keyBytes, long hash, int hashBytes) {
    private static final Map<CipherSuite, Algorithms> FETCHED = new ConcurrentHashMap<>();

    static Algorithms of(CipherSuite suite) {
        Algorithms known = FETCHED.get(suite);
        return known != null ? known : FETCHED.computeIfAbsent(suite, Algorithms::fetch);
    }

    private static Algorithms fetch(CipherSuite suite) {
        return switch (suite) {
            case TLS_AES_128_GCM_SHA256 -> fetch("AES-128-GCM", 16, "SHA256", 32);
            case TLS_AES_256_GCM_SHA384 -> fetch("AES-256-GCM", 32, "SHA384", 48);
            case TLS_CHACHA20_POLY1305_SHA256 -> fetch("ChaCha20-Poly1305", 32, "SHA256", 32);
            default -> throw new IllegalArgumentException(suite + " is not a suite of TLS 1.3");
        };
    }

    private static Algorithms fetch(String cipher, int keyBytes, String hash, int hashBytes) {
        try (Arena arena = Arena.ofConfined()) {
            return new Algorithms(
                    EVP_CIPHER_fetch.require(0, arena.allocateFrom(cipher).address(), 0),
                    keyBytes,
                    EVP_MD_fetch.require(0, arena.allocateFrom(hash).address(), 0),
                    hashBytes);
        }
    }
}
