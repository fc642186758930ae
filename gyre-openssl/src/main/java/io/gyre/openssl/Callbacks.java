package io.gyre.openssl;

import static io.gyre.openssl.Library.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.gyre.tls.internal.AlertException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandles;
import javax.net.ssl.SSLException;

/**
 * The functions that libssl calls during a handshake. There is one of each for the whole JVM, since a function pointer
 * is dear to make, and each finds its connection through the thread that is taking the step.
 *
 * <p>An exception that left one of them would end the JVM. So each keeps whatever is thrown, and tells libssl to fail.
 */
@SuppressWarnings("unused") // They are found by name, and have the parameters that libssl passes.
final class Callbacks {
    static final long CLIENT_HELLO = pointerTo("clientHello", "ppp:i");
    static final long SELECT_PROTOCOL = pointerTo("selectProtocol", "ppppip:i");
    static final long VERIFY_CHAIN = pointerTo("verifyChain", "pp:i");
    static final long NEW_TICKET = pointerTo("newTicket", "pp:i");
    static final long KEY_LOG = pointerTo("keyLog", "pp:v");

    private static final ScopedValue<Negotiation> CURRENT = ScopedValue.newInstance();

    private static final int SUCCESS = 1;
    private static final int FAILURE = 0;
    private static final int TLSEXT_ERR_OK = 0;
    private static final int TLSEXT_ERR_ALERT_FATAL = 2;

    private Callbacks() {}

    private static long pointerTo(String method, String signature) {
        FunctionDescriptor descriptor = C.descriptor(signature);
        try {
            return Library.upcall(
                    MethodHandles.lookup().findStatic(Callbacks.class, method, descriptor.toMethodType()), descriptor);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("there is no callback " + method, e);
        }
    }

    /** Runs {@link Ssl#shakeHands}, and throws what a callback threw in place of libssl's account of it. */
    static boolean shakeHands(Ssl ssl, byte[] records, Negotiation negotiation) throws SSLException {
        try {
            return ScopedValue.where(CURRENT, negotiation).call(() -> ssl.shakeHands(records));
        } finally {
            negotiation.throwIfFailed();
        }
    }

    private static int clientHello(long ssl, long alert, long argument) {
        try {
            try {
                CURRENT.get().readClientHello(ssl);
            } catch (AlertException refusal) {
                MEMORY.set(JAVA_INT, alert, refusal.alert().code());
                throw refusal;
            }
            return SUCCESS;
        } catch (Throwable thrown) {
            return failed(thrown, FAILURE);
        }
    }

    private static int selectProtocol(long ssl, long name, long nameLength, long offer, int length, long argument) {
        try {
            CURRENT.get().selectProtocol(offer, length, name, nameLength);
            return TLSEXT_ERR_OK;
        } catch (Throwable thrown) {
            return failed(thrown, TLSEXT_ERR_ALERT_FATAL);
        }
    }

    private static int verifyChain(long store, long argument) {
        try {
            CURRENT.get().verifyChain(store);
            return SUCCESS;
        } catch (Throwable thrown) {
            return failed(thrown, FAILURE);
        }
    }

    private static int newTicket(long ssl, long argument) {
        try {
            CURRENT.get().fillTicket(ssl);
            return SUCCESS;
        } catch (Throwable thrown) {
            return failed(thrown, FAILURE);
        }
    }

    private static void keyLog(long ssl, long line) {
        try {
            CURRENT.get().secrets().readKeyLog(line);
        } catch (Throwable thrown) {
            var _ = failed(thrown, FAILURE);
        }
    }

    private static int failed(Throwable thrown, int result) {
        try {
            CURRENT.get().fail(thrown);
        } catch (Throwable _) {
            // The stack has overflowed, or no handshake is under way. The result still tells libssl.
        }
        return result;
    }
}
