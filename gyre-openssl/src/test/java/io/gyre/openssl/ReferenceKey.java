package io.gyre.openssl;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.KDF;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.HKDFParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** One direction of TLS 1.3 on the JDK's ciphers. It shares no code with the engine, and will seal anything at all. */
final class ReferenceKey {
    private final CipherSuite suite;
    private byte[] secret;
    private long sequence;

    ReferenceKey(CipherSuite suite, byte[] secret, long sequence) {
        this.suite = suite;
        this.secret = secret;
        this.sequence = sequence;
    }

    void update() {
        secret = expand("traffic upd", secret.length);
        sequence = 0;
    }

    byte[] seal(int type, byte[] content) {
        return seal(type, content, 0);
    }

    byte[] seal(int type, byte[] content, int padding) {
        return sealInner(ByteBuffer.allocate(content.length + 1 + padding)
                .put(content)
                .put((byte) type)
                .array());
    }

    byte[] sealInner(byte[] inner) {
        byte[] header = ByteBuffer.allocate(5)
                .put(new byte[] {23, 3, 3})
                .putShort((short) (inner.length + 16))
                .array();
        return ByteBuffer.allocate(5 + inner.length + 16)
                .put(header)
                .put(crypt(Cipher.ENCRYPT_MODE, header, inner))
                .array();
    }

    /** Takes a record, and returns its content followed by its type. */
    byte[] open(ByteBuffer records) {
        byte[] header = new byte[5];
        records.get(header);
        byte[] body = new byte[ByteBuffer.wrap(header).getChar(3)];
        records.get(body);
        return crypt(Cipher.DECRYPT_MODE, header, body);
    }

    private byte[] crypt(int mode, byte[] header, byte[] body) {
        byte[] nonce = expand("iv", 12);
        ByteBuffer.wrap(nonce).putLong(4, ByteBuffer.wrap(nonce).getLong(4) ^ sequence++);
        byte[] key = expand("key", suite == CipherSuite.TLS_AES_128_GCM_SHA256 ? 16 : 32);
        try {
            Cipher cipher;
            if (suite == CipherSuite.TLS_CHACHA20_POLY1305_SHA256) {
                cipher = Cipher.getInstance("ChaCha20-Poly1305");
                cipher.init(mode, new SecretKeySpec(key, "ChaCha20"), new IvParameterSpec(nonce));
            } else {
                cipher = Cipher.getInstance("AES/GCM/NoPadding");
                cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, nonce));
            }
            cipher.updateAAD(header);
            return cipher.doFinal(body);
        } catch (GeneralSecurityException e) {
            throw new AssertionError("the reference refuses a record", e);
        }
    }

    private byte[] expand(String label, int length) {
        byte[] name = ("tls13 " + label).getBytes(US_ASCII);
        byte[] info = Arrays.copyOf(
                ByteBuffer.allocate(3 + name.length)
                        .putShort((short) length)
                        .put((byte) name.length)
                        .put(name)
                        .array(),
                4 + name.length);
        try {
            return KDF.getInstance(secret.length == 48 ? "HKDF-SHA384" : "HKDF-SHA256")
                    .deriveData(HKDFParameterSpec.expandOnly(new SecretKeySpec(secret, "Generic"), info, length));
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }
}
