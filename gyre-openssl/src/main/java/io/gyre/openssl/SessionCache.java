package io.gyre.openssl;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The last session that a client made with each host and port. They are kept encoded, so the cache owns no native
 * memory. Each is offered once, because a ticket that is used again lets an observer link the connections. Thread-safe.
 */
final class SessionCache {
    private static final int MAX_SERVERS = 4096;

    private record Server(String host, int port) {
        Server(Session session) {
            this(requireNonNull(session.getPeerHost()), session.getPeerPort());
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared, and the array has to be wiped.
    private record Saved(Session session, byte[] encoded) {
        void wipe() {
            Arrays.fill(encoded, (byte) 0);
        }
    }

    private final Map<Server, Saved> sessions = new ConcurrentHashMap<>();

    /** Keeps a connection's session, if the server has made it resumable. */
    void save(long ssl, Session session) {
        long current = C.SSL_get_session.call(ssl);
        if (current == 0 || C.SSL_SESSION_is_resumable.call(current) != 1) {
            return;
        }
        Iterator<Server> any = sessions.keySet().iterator();
        if (sessions.size() >= MAX_SERVERS && any.hasNext()) {
            wipe(sessions.remove(any.next()));
        }
        wipe(sessions.put(new Server(session), new Saved(session, Der.encode(C.i2d_SSL_SESSION, current))));
    }

    /** Has a new connection offer the session with its server, and returns that session if there is one. */
    @Nullable
    Session offer(long ssl, Session starting) {
        Saved saved = sessions.remove(new Server(starting));
        try {
            if (saved == null || !mayResume(saved.session)) {
                return null;
            }
            long decoded = Der.decode(C.d2i_SSL_SESSION, saved.encoded);
            try {
                C.SSL_set_session.require(ssl, decoded);
            } finally {
                C.SSL_SESSION_free.call(decoded);
            }
            return saved.session;
        } finally {
            wipe(saved);
        }
    }

    /** Each resumption brings a new ticket, so without a limit the server's certificate would never be seen again. */
    private static boolean mayResume(Session session) {
        return session.isValid() && System.currentTimeMillis() - session.getCreationTime() < SslCtx.LIFETIME.toMillis();
    }

    private static void wipe(@Nullable Saved saved) {
        if (saved != null) {
            saved.wipe();
        }
    }
}
