package io.gyre.openssl;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * The C functions that the engine calls, apart from the four in {@link Aead} that run for every record.
 *
 * <p>A signature has a letter for each parameter and, after the colon, for the result: {@code p} for a pointer, {@code
 * l} for any 64-bit integer, {@code i} for an {@code int} or a smaller integer, and {@code v} for {@code void}.
 */
@SuppressWarnings("ImmutableEnumChecker") // The address is a constant, though its type could hold others.
enum C {
    OPENSSL_init_ssl("lp:i"),
    OpenSSL_version("i:p"),
    CRYPTO_zalloc("lpi:p"),
    CRYPTO_clear_free("plpi:v"),
    ERR_clear_error(":v"),
    ERR_peek_error(":l"),
    ERR_reason_error_string("l:p"),
    OPENSSL_sk_new_null(":p"),
    OPENSSL_sk_num("p:i"),
    OPENSSL_sk_pop_free("pp:v"),
    OPENSSL_sk_push("pp:i"),
    OPENSSL_sk_value("pi:p"),

    EVP_CIPHER_CTX_free("p:v"),
    EVP_CIPHER_CTX_new(":p"),
    EVP_CIPHER_fetch("ppp:p"),
    EVP_MD_fetch("ppp:p"),
    EVP_PKEY_free("p:v"),
    HMAC("ppiplpp:p"),

    d2i_AutoPrivateKey("ppl:p"),
    d2i_X509("ppl:p"),
    d2i_X509_NAME("ppl:p"),
    i2d_X509("pp:i"),
    X509_free("p:v"),
    X509_STORE_CTX_get0_untrusted("p:p"),
    X509_STORE_CTX_set_error("pi:v"),

    BIO_ctrl_pending("p:l"),
    BIO_new("p:p"),
    BIO_read("ppi:i"),
    BIO_s_mem(":p"),
    BIO_write("ppi:i"),

    TLS_method(":p"),
    SSL_CTX_clear_options("pl:l"),
    SSL_CTX_ctrl("pilp:l"),
    SSL_CTX_free("p:v"),
    SSL_CTX_new("p:p"),
    SSL_CTX_set_alpn_protos("ppi:i"),
    SSL_CTX_set_alpn_select_cb("ppp:v"),
    SSL_CTX_set_block_padding("pl:i"),
    SSL_CTX_set_cert_verify_callback("ppp:v"),
    SSL_CTX_set_cipher_list("pp:i"),
    SSL_CTX_set_ciphersuites("pp:i"),
    SSL_CTX_set_client_CA_list("pp:v"),
    SSL_CTX_set_client_hello_cb("ppp:v"),
    SSL_CTX_set_keylog_callback("pp:v"),
    SSL_CTX_set_num_tickets("pl:i"),
    SSL_CTX_set_options("pl:l"),
    SSL_CTX_set_security_level("pi:v"),
    SSL_CTX_set_session_ticket_cb("pppp:i"),
    SSL_CTX_set_timeout("pl:l"),
    SSL_CTX_set_verify("pip:v"),
    SSL_CTX_use_cert_and_key("ppppi:i"),

    SSL_certs_clear("p:v"),
    SSL_client_hello_get0_ext("pipp:i"),
    SSL_ctrl("pilp:l"),
    SSL_do_handshake("p:i"),
    SSL_free("p:v"),
    SSL_get0_alpn_selected("ppp:v"),
    SSL_get0_peer_certificate("p:p"),
    SSL_get_certificate("p:p"),
    SSL_get_current_cipher("p:p"),
    SSL_get_error("pi:i"),
    SSL_get_session("p:p"),
    SSL_new("p:p"),
    SSL_read("ppi:i"),
    SSL_session_reused("p:i"),
    SSL_set0_rbio("pp:v"),
    SSL_set0_wbio("pp:v"),
    SSL_set_accept_state("p:v"),
    SSL_set_connect_state("p:v"),
    SSL_set_session("pp:i"),
    SSL_set_session_id_context("ppi:i"),
    SSL_shutdown("p:i"),
    SSL_use_cert_and_key("ppppi:i"),
    SSL_write("ppi:i"),
    SSL_CIPHER_get_protocol_id("p:i"),

    d2i_SSL_SESSION("ppl:p"),
    i2d_SSL_SESSION("pp:i"),
    SSL_SESSION_free("p:v"),
    SSL_SESSION_get0_ticket_appdata("ppp:i"),
    SSL_SESSION_get_max_fragment_length("p:i"),
    SSL_SESSION_is_resumable("p:i"),
    SSL_SESSION_set1_ticket_appdata("ppl:i");

    /**
     * One handle calls them all, where one for each would give the JIT a few hundred methods to compile in a server's
     * first minute. That works because every 64-bit Linux passes pointers and integers alike, in a register or a stack
     * slot each, and a function never looks at those beyond its own.
     */
    private static final MethodHandle CALL = Library.downcall(descriptor("lllllll:l"));

    private final MemorySegment address;
    private final int parameters;
    private final char result;

    C(String signature) {
        address = Library.findOrNull(name());
        parameters = signature.indexOf(':');
        result = signature.charAt(parameters + 1);
    }

    long call(long... arguments) {
        if (arguments.length != parameters) {
            throw new IllegalArgumentException(this + " takes " + parameters + " arguments");
        }
        long[] all = Arrays.copyOf(arguments, 7);
        try {
            long value = (long) CALL.invokeExact(address, all[0], all[1], all[2], all[3], all[4], all[5], all[6]);
            // The upper half of the register means nothing for an int.
            return result == 'i' ? (int) value : value;
        } catch (Throwable thrown) {
            throw Library.unchecked(thrown);
        }
    }

    /** Calls a function that returns 0 or NULL for a failure, and throws with libssl's reason if it does. */
    long require(long... arguments) {
        long result = call(arguments);
        if (result == 0) {
            throw Errors.failed(name());
        }
        return result;
    }

    static FunctionDescriptor descriptor(String signature) {
        int colon = signature.indexOf(':');
        MemoryLayout[] parameters =
                signature.substring(0, colon).chars().mapToObj(C::layout).toArray(MemoryLayout[]::new);
        char result = signature.charAt(colon + 1);
        return result == 'v'
                ? FunctionDescriptor.ofVoid(parameters)
                : FunctionDescriptor.of(layout(result), parameters);
    }

    private static MemoryLayout layout(int letter) {
        return letter == 'i' ? JAVA_INT : JAVA_LONG;
    }
}
