/**
 * A TLS engine on the system's libssl 3.
 *
 * <p>libssl does every handshake ({@code OpenSslHandshaker}) and the records of TLS 1.2 ({@code Tls12Records}). After a
 * TLS 1.3 handshake its state is freed, and {@code Tls13Records} protects the records with libcrypto's ciphers,
 * straight between pooled segments. Kernel TLS divides the work in the same way.
 *
 * <p>A pointer is a {@code long} throughout, and 0 is NULL.
 */
@NullMarked
package io.gyre.openssl;

import org.jspecify.annotations.NullMarked;
