package io.gyre.openssl;

import static io.gyre.openssl.Library.MEMORY;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gyre.tls.internal.Agreement;
import io.gyre.tls.internal.Policy.Role;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * The choices of one handshake that are Gyre's and not libssl's: identity, protocol, trust and what may be resumed. The
 * thread that takes a step uses it, mostly from inside the {@link Callbacks}.
 */
final class Negotiation {
    private static final int CTRL_SET_TLSEXT_HOSTNAME = 55;
    private static final int NAME_TYPE_HOST = 0;

    private final OpenSslContext context;
    private final Session session;
    private final TrafficSecrets secrets = new TrafficSecrets();

    /** The session that a client has offered to resume. */
    private @Nullable Session offered;

    private boolean sawClientHello;
    private @Nullable Throwable failure;

    Negotiation(OpenSslContext context, Session session) {
        this.context = context;
        this.session = session;
    }

    Role role() {
        return context.policy().role();
    }

    TrafficSecrets secrets() {
        return secrets;
    }

    /** Makes libssl's state for the connection. The caller frees it. */
    Ssl start() {
        Ssl ssl = context.newSsl();
        try {
            if (role() == Role.CLIENT) {
                startClient(ssl.pointer());
            } else {
                C.SSL_set_accept_state.call(ssl.pointer());
            }
            return ssl;
        } catch (RuntimeException | Error e) {
            ssl.free();
            throw e;
        }
    }

    private void startClient(long ssl) {
        C.SSL_set_connect_state.call(ssl);
        String name = session.serverName();
        if (name != null) {
            try (Arena arena = Arena.ofConfined()) {
                C.SSL_ctrl.require(
                        ssl,
                        CTRL_SET_TLSEXT_HOSTNAME,
                        NAME_TYPE_HOST,
                        arena.allocateFrom(name).address());
            }
        }
        offered = context.sessions().offer(ssl, session);
    }

    // Callbacks.

    /** It runs before libssl looks for a session to resume, and again after a HelloRetryRequest. */
    void readClientHello(long ssl) throws SSLException {
        String name = ServerName.requested(ssl);
        if (sawClientHello) {
            if (!Objects.equals(name, session.serverName())) {
                throw ServerName.illegal("the client's second hello names another server");
            }
            return;
        }
        sawClientHello = true;
        session.setServerName(name);
        ServerName.restrictResumption(ssl, name);
        List<NativeIdentity> chosen = context.identitiesFor(name);
        if (!chosen.equals(context.defaults())) {
            C.SSL_certs_clear.call(ssl);
            chosen.forEach(identity -> identity.addTo(ssl, C.SSL_use_cert_and_key));
        }
    }

    /** Points libssl at the name in the client's offer that the server prefers. libssl has checked the offer's form. */
    void selectProtocol(long offer, int length, long selected, long selectedLength) throws SSLException {
        byte[] names = Library.bytes(offer, length);
        for (String protocol : context.policy().alpn()) {
            for (int at = 0; at < length; at += 1 + Byte.toUnsignedInt(names[at])) {
                if (protocol.equals(new String(names, at + 1, Byte.toUnsignedInt(names[at]), ISO_8859_1))) {
                    MEMORY.set(JAVA_LONG, selected, offer + at + 1);
                    MEMORY.set(JAVA_BYTE, selectedLength, names[at]);
                    return;
                }
            }
        }
        throw new SSLHandshakeException("the client offers none of the application protocols "
                + context.policy().alpn());
    }

    void verifyChain(long store) throws SSLException {
        session.setPeerChain(ChainVerifier.verify(store, context.trust(), role() == Role.CLIENT, session));
    }

    void fillTicket(long ssl) {
        // A resumed session passes on what its own ticket held.
        if (C.SSL_session_reused.call(ssl) == 0) {
            TicketData.store(ssl, session);
        }
    }

    void fail(Throwable thrown) {
        if (failure == null) {
            failure = thrown;
        }
    }

    void throwIfFailed() throws SSLException {
        if (failure instanceof SSLException refusal) {
            throw refusal;
        } else if (failure != null) {
            throw Library.unchecked(failure);
        }
    }

    // After the handshake.

    Agreement conclude(long ssl, CipherSuite suite) throws SSLException {
        session.setCipherSuite(suite);
        if (C.SSL_session_reused.call(ssl) != 0) {
            resume(ssl);
        }
        if (role() != Role.CLIENT) {
            long shown = C.SSL_get_certificate.call(ssl);
            for (NativeIdentity identity : context.identitiesFor(session.serverName())) {
                if (identity.hasCertificate(shown)) {
                    session.setOwnChain(identity.chain());
                }
            }
        } else if (!context.defaults().isEmpty()) {
            session.setOwnChain(context.defaults().getFirst().chain());
        }
        // libssl has seen to this. A mistake here would admit anybody, so it is checked twice.
        if (!session.hasPeerChain() && (role() == Role.CLIENT || role() == Role.SERVER_REQUIRING_CERTIFICATE)) {
            throw new SSLHandshakeException("the handshake ended with no verified certificate");
        }
        return new Agreement(OpenSslProvider.NAME, session, applicationProtocol(ssl), session.serverName());
    }

    private void resume(long ssl) throws SSLException {
        if (role() == Role.CLIENT) {
            session.resume(Objects.requireNonNull(offered));
            return;
        }
        try {
            TicketData.restore(ssl, session);
        } catch (CertificateException e) {
            throw new SSLHandshakeException("cannot read the certificates of a resumed session", e);
        }
    }

    private @Nullable String applicationProtocol(long ssl) throws SSLException {
        if (context.policy().alpn().isEmpty()) {
            return null;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(JAVA_LONG);
            MemorySegment length = arena.allocate(JAVA_INT);
            C.SSL_get0_alpn_selected.call(ssl, name.address(), length.address());
            if (length.get(JAVA_INT, 0) == 0) {
                return null;
            }
            String agreed = new String(Library.bytes(name.get(JAVA_LONG, 0), length.get(JAVA_INT, 0)), ISO_8859_1);
            // Early releases of libssl 3 let a server pick any name.
            int index = context.policy().alpn().indexOf(agreed);
            if (index < 0) {
                throw new SSLHandshakeException("the server picked an application protocol that was not offered");
            }
            return context.policy().alpn().get(index);
        }
    }

    /** Keeps what a client needs to resume this session later. */
    void saveSession(Ssl ssl) {
        context.sessions().save(ssl.pointer(), session);
    }
}
