package io.gyre.openssl;

import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/**
 * libcrypto's calls for authenticated encryption. They run for every record, so their handles are constants that the
 * JIT compiles into direct calls, and they allocate nothing. None blocks or calls back, and none takes more than one
 * record, so the thread need not leave the JVM's state for them.
 */
final class Aead {
    static final int TAG_BYTES = 16;
    static final int NONCE_BYTES = 12;

    private static final int GET_TAG = 0x10;
    private static final int SET_TAG = 0x11;
    private static final int SAME_DIRECTION = -1;

    private static final MethodHandle INIT = link("EVP_CipherInit_ex", "pppppi:i");
    private static final MethodHandle UPDATE = link("EVP_CipherUpdate", "ppppi:i");
    private static final MethodHandle FINAL = link("EVP_CipherFinal_ex", "ppp:i");
    private static final MethodHandle CONTROL = link("EVP_CIPHER_CTX_ctrl", "piip:i");

    private Aead() {}

    /** Calling it initialises this class. Linking takes long enough to hold up a loop, so it is done beforehand. */
    static void ensureLinked() {}

    private static MethodHandle link(String function, String signature) {
        return Library.downcall(function, C.descriptor(signature), Linker.Option.critical(false));
    }

    static void setKey(long context, long cipher, long key, boolean encrypting) {
        init(context, cipher, key, 0, encrypting ? 1 : 0);
    }

    /** Starts a message. */
    static void setNonce(long context, long nonce) {
        init(context, 0, 0, nonce, SAME_DIRECTION);
    }

    private static void init(long context, long cipher, long key, long nonce, int direction) {
        try {
            check((int) INIT.invokeExact(context, cipher, 0L, key, nonce, direction), "EVP_CipherInit_ex");
        } catch (Throwable thrown) {
            throw Library.unchecked(thrown);
        }
    }

    /**
     * Encrypts or decrypts the next bytes of the message. With a NULL target it only authenticates them.
     *
     * @param count where libcrypto may store an {@code int}, which for these ciphers is always the length
     */
    static void update(long context, long source, long target, int length, long count) {
        try {
            check((int) UPDATE.invokeExact(context, target, count, source, length), "EVP_CipherUpdate");
        } catch (Throwable thrown) {
            throw Library.unchecked(thrown);
        }
    }

    /** Ends a message that was encrypted, and stores its tag. */
    static void writeTag(long context, long tag, long count) {
        try {
            check((int) FINAL.invokeExact(context, tag, count), "EVP_CipherFinal_ex");
            check((int) CONTROL.invokeExact(context, GET_TAG, TAG_BYTES, tag), "EVP_CIPHER_CTX_ctrl");
        } catch (Throwable thrown) {
            throw Library.unchecked(thrown);
        }
    }

    /** Ends a message that was decrypted, and returns whether the tag proves it genuine. */
    static boolean verifyTag(long context, long tag, long count) {
        try {
            check((int) CONTROL.invokeExact(context, SET_TAG, TAG_BYTES, tag), "EVP_CIPHER_CTX_ctrl");
            if ((int) FINAL.invokeExact(context, tag, count) == 1) {
                return true;
            }
        } catch (Throwable thrown) {
            throw Library.unchecked(thrown);
        }
        Errors.clear();
        return false;
    }

    private static void check(int result, String function) {
        if (result != 1) {
            throw Errors.failed(function);
        }
    }
}
