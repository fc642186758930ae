package io.gyre.openssl;

import java.util.Arrays;
import java.util.List;

/**
 * The cipher suites of this engine, the most preferred first. All have forward secrecy and authenticated encryption.
 */
enum CipherSuite {
    TLS_AES_128_GCM_SHA256(0x1301, "TLS_AES_128_GCM_SHA256"),
    TLS_AES_256_GCM_SHA384(0x1302, "TLS_AES_256_GCM_SHA384"),
    TLS_CHACHA20_POLY1305_SHA256(0x1303, "TLS_CHACHA20_POLY1305_SHA256"),
    TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256(0xc02b, "ECDHE-ECDSA-AES128-GCM-SHA256"),
    TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256(0xc02f, "ECDHE-RSA-AES128-GCM-SHA256"),
    TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384(0xc02c, "ECDHE-ECDSA-AES256-GCM-SHA384"),
    TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384(0xc030, "ECDHE-RSA-AES256-GCM-SHA384"),
    TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256(0xcca9, "ECDHE-ECDSA-CHACHA20-POLY1305"),
    TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256(0xcca8, "ECDHE-RSA-CHACHA20-POLY1305");

    static final String TLS13 = "TLSv1.3";
    static final String TLS12 = "TLSv1.2";

    private final int id;
    private final String libsslName;

    CipherSuite(int id, String libsslName) {
        this.id = id;
        this.libsslName = libsslName;
    }

    static List<String> standardNames() {
        return Arrays.stream(values()).map(CipherSuite::name).toList();
    }

    static CipherSuite withId(int id) {
        for (CipherSuite suite : values()) {
            if (suite.id == id) {
                return suite;
            }
        }
        throw new IllegalStateException("libssl agreed on cipher suite " + id + ", which was not offered");
    }

    String libsslName() {
        return libsslName;
    }

    /** Each suite belongs to one version. */
    String version() {
        return id >>> 8 == 0x13 ? TLS13 : TLS12;
    }
}
