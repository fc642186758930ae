package io.gyre.openssl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.gyre.tls.internal.Policy;
import io.gyre.tls.internal.Policy.Role;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * libssl's settings for the connections of a server or a client. The system's openssl.cnf has had its say in a new one,
 * so every setting that it can reach is set again. It does not change once it is made, and any thread may use it.
 */
final class SslCtx {
    /** How long a session can be resumed, and how long the keys that protect a server's tickets are used. */
    static final Duration LIFETIME = Duration.ofHours(24);

    /** The most preferred first. libssl knows them by these names, but for the case of the X. */
    private static final List<String> GROUPS = List.of("x25519", "secp256r1", "secp384r1", "secp521r1", "x448");

    private static final String SIGNATURE_SCHEMES = "ecdsa_secp256r1_sha256:ecdsa_secp384r1_sha384"
            + ":ecdsa_secp521r1_sha512:ed25519:ed448:rsa_pss_rsae_sha256:rsa_pss_rsae_sha384:rsa_pss_rsae_sha512"
            + ":rsa_pss_pss_sha256:rsa_pss_pss_sha384:rsa_pss_pss_sha512:rsa_pkcs1_sha256:rsa_pkcs1_sha384"
            + ":rsa_pkcs1_sha512";

    /** 112 bits of security, which is RSA with 2,048 bits. */
    private static final int SECURITY_LEVEL = 2;

    /** The JDK's limit on a handshake message. The peer's chain and the names of our authorities keep within it. */
    private static final int MAX_MESSAGE_BYTES = 32 * 1024;

    // From ssl.h. The commands of SSL_CTX_ctrl stand for macros, which have no symbols.
    private static final int CTRL_MODE = 33;
    private static final int CTRL_SET_SESS_CACHE_MODE = 44;
    private static final int CTRL_SET_MAX_CERT_LIST = 51;
    private static final int CTRL_SET_GROUPS_LIST = 92;
    private static final int CTRL_SET_SIGALGS_LIST = 98;
    private static final int CTRL_SET_CLIENT_SIGALGS_LIST = 102;
    private static final int CTRL_SET_MIN_PROTO_VERSION = 123;
    private static final int CTRL_SET_MAX_PROTO_VERSION = 124;
    private static final long MODE_NO_AUTO_CHAIN = 0x8;
    private static final long MODE_RELEASE_BUFFERS = 0x10;
    private static final long OP_NO_COMPRESSION = 1L << 17;
    private static final long OP_ENABLE_MIDDLEBOX_COMPAT = 1L << 20;
    private static final long OP_CIPHER_SERVER_PREFERENCE = 1L << 22;
    private static final long OP_NO_RENEGOTIATION = 1L << 30;
    private static final int SESS_CACHE_OFF = 0;
    private static final int VERIFY_NONE = 0;
    private static final int VERIFY_PEER = 1;
    private static final int VERIFY_FAIL_IF_NO_PEER_CERT = 2;
    private static final int TLS1_2_VERSION = 0x0303;
    private static final int TLS1_3_VERSION = 0x0304;

    private final long pointer;
    private final long expiry = System.nanoTime() + LIFETIME.toNanos();

    SslCtx(Policy policy, List<NativeIdentity> identities, @Nullable X509ExtendedTrustManager trust, Cleaner cleaner) {
        Errors.clear();
        long created = C.SSL_CTX_new.require(C.TLS_method.call());
        cleaner.register(this, () -> C.SSL_CTX_free.call(created));
        pointer = created;
        try (Arena arena = Arena.ofConfined()) {
            setOptions();
            setAlgorithms(policy, arena);
            setAlpn(policy, arena);
            setVerification(policy.role(), trust);
            identities.forEach(identity -> identity.addTo(created, C.SSL_CTX_use_cert_and_key));
            C.SSL_CTX_set_keylog_callback.call(pointer, Callbacks.KEY_LOG);
            if (policy.role() != Role.CLIENT) {
                C.SSL_CTX_set_client_hello_cb.call(pointer, Callbacks.CLIENT_HELLO, 0);
                C.SSL_CTX_set_session_ticket_cb.require(pointer, Callbacks.NEW_TICKET, 0, 0);
            }
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    boolean hasExpired(long now) {
        return now - expiry >= 0;
    }

    /** The result holds a reference of its own to the native context. */
    Ssl newSsl() {
        try {
            return new Ssl(pointer);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private void setOptions() {
        C.SSL_CTX_clear_options.call(pointer, -1);
        C.SSL_CTX_set_options.call(
                pointer,
                OP_NO_COMPRESSION | OP_ENABLE_MIDDLEBOX_COMPAT | OP_CIPHER_SERVER_PREFERENCE | OP_NO_RENEGOTIATION);
        C.SSL_CTX_ctrl.call(pointer, CTRL_MODE, MODE_NO_AUTO_CHAIN | MODE_RELEASE_BUFFERS, 0);
        C.SSL_CTX_ctrl.call(pointer, CTRL_SET_MAX_CERT_LIST, MAX_MESSAGE_BYTES, 0);
        C.SSL_CTX_set_block_padding.require(pointer, 0);
        // A server's sessions are in the tickets that its clients keep, so no number of clients makes it grow.
        C.SSL_CTX_ctrl.call(pointer, CTRL_SET_SESS_CACHE_MODE, SESS_CACHE_OFF, 0);
        C.SSL_CTX_set_num_tickets.require(pointer, 1);
        C.SSL_CTX_set_timeout.call(pointer, LIFETIME.toSeconds());
    }

    private void setAlgorithms(Policy policy, Arena arena) {
        List<CipherSuite> suites = policy.cipherSuites().select(CipherSuite.standardNames()).stream()
                .map(CipherSuite::valueOf)
                .filter(suite -> policy.versions().contains(suite.version()))
                .toList();
        String ofTls13 = namesOf(suites, CipherSuite.TLS13);
        String ofTls12 = namesOf(suites, CipherSuite.TLS12);
        String groups = String.join(":", policy.groups().select(GROUPS))
                .replace("x25519", "X25519")
                .replace("x448", "X448");
        if (suites.isEmpty() || groups.isEmpty()) {
            throw new UnsupportedOperationException("the settings leave it no cipher suite or no group");
        }
        C.SSL_CTX_ctrl.require(
                pointer, CTRL_SET_MIN_PROTO_VERSION, ofTls12.isEmpty() ? TLS1_3_VERSION : TLS1_2_VERSION, 0);
        C.SSL_CTX_ctrl.require(
                pointer, CTRL_SET_MAX_PROTO_VERSION, ofTls13.isEmpty() ? TLS1_2_VERSION : TLS1_3_VERSION, 0);
        C.SSL_CTX_set_ciphersuites.require(pointer, arena.allocateFrom(ofTls13).address());
        if (!ofTls12.isEmpty()) {
            C.SSL_CTX_set_cipher_list.require(
                    pointer, arena.allocateFrom(ofTls12).address());
        }
        C.SSL_CTX_set_security_level.call(pointer, SECURITY_LEVEL);
        C.SSL_CTX_ctrl.require(
                pointer, CTRL_SET_GROUPS_LIST, 0, arena.allocateFrom(groups).address());
        long schemes = arena.allocateFrom(SIGNATURE_SCHEMES).address();
        C.SSL_CTX_ctrl.require(pointer, CTRL_SET_SIGALGS_LIST, 0, schemes);
        C.SSL_CTX_ctrl.require(pointer, CTRL_SET_CLIENT_SIGALGS_LIST, 0, schemes);
    }

    private static String namesOf(List<CipherSuite> suites, String version) {
        return suites.stream()
                .filter(suite -> suite.version().equals(version))
                .map(CipherSuite::libsslName)
                .collect(joining(":"));
    }

    private void setAlpn(Policy policy, Arena arena) {
        if (policy.alpn().isEmpty()) {
            return;
        }
        if (policy.role() != Role.CLIENT) {
            C.SSL_CTX_set_alpn_select_cb.call(pointer, Callbacks.SELECT_PROTOCOL, 0);
            return;
        }
        var offer = new ByteArrayOutputStream();
        for (String protocol : policy.alpn()) {
            offer.write(protocol.length());
            offer.writeBytes(protocol.getBytes(ISO_8859_1));
        }
        MemorySegment names = arena.allocateFrom(JAVA_BYTE, offer.toByteArray());
        // Unlike the others, this function returns 0 for success.
        if (C.SSL_CTX_set_alpn_protos.call(pointer, names.address(), names.byteSize()) != 0) {
            throw Errors.failed("SSL_CTX_set_alpn_protos");
        }
    }

    private void setVerification(Role role, @Nullable X509ExtendedTrustManager trust) {
        // Without VERIFY_PEER a client would ignore the callback's answer.
        int mode = switch (role) {
            case SERVER -> VERIFY_NONE;
            case CLIENT, SERVER_REQUESTING_CERTIFICATE -> VERIFY_PEER;
            case SERVER_REQUIRING_CERTIFICATE -> VERIFY_PEER | VERIFY_FAIL_IF_NO_PEER_CERT;
        };
        C.SSL_CTX_set_verify.call(pointer, mode, 0);
        C.SSL_CTX_set_cert_verify_callback.call(pointer, Callbacks.VERIFY_CHAIN, 0);
        if (role != Role.CLIENT && trust != null) {
            // They help a client to choose its certificate. With no names, it may show any.
            List<byte[]> names = Arrays.stream(trust.getAcceptedIssuers())
                    .map(authority -> authority.getSubjectX500Principal().getEncoded())
                    .toList();
            boolean fit =
                    names.stream().mapToInt(name -> Short.BYTES + name.length).sum() < MAX_MESSAGE_BYTES - 1024;
            C.SSL_CTX_set_client_CA_list.call(
                    pointer, Der.decodeAll(C.d2i_X509_NAME, fit ? names : List.of(), "X509_NAME_free"));
        }
    }
}
