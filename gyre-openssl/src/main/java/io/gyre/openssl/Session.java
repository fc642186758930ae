package io.gyre.openssl;

import static java.util.Objects.requireNonNull;

import io.gyre.tls.internal.RecordLayer;
import java.security.Principal;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSessionBindingEvent;
import javax.net.ssl.SSLSessionBindingListener;
import javax.net.ssl.SSLSessionContext;
import org.jspecify.annotations.Nullable;

/**
 * A session in the JDK's terms. It holds no secret and no native memory. The handshake fills it in before it is
 * published, and any thread may use it from then on.
 */
final class Session extends ExtendedSSLSession {
    /** What the JDK's engine accepts in certificates, before {@code jdk.tls.disabledAlgorithms} is applied. */
    private static final List<String> CERTIFICATE_SIGNATURES = List.of(
            "Ed25519",
            "Ed448",
            "SHA256withECDSA",
            "SHA384withECDSA",
            "SHA512withECDSA",
            "RSASSA-PSS",
            "SHA256withRSA",
            "SHA384withRSA",
            "SHA512withRSA",
            "SHA256withDSA",
            "SHA224withECDSA",
            "SHA224withRSA",
            "SHA224withDSA",
            "SHA1withECDSA",
            "SHA1withRSA",
            "SHA1withDSA");

    private final @Nullable String host;
    private final int port;
    private final long connected = System.currentTimeMillis();
    private long created = connected;
    private @Nullable String serverName;
    private @Nullable CipherSuite suite;
    private List<X509Certificate> peerChain = List.of();
    private List<X509Certificate> ownChain = List.of();
    private volatile boolean invalidated;
    private @Nullable Map<String, Object> values;

    Session(@Nullable String host, int port, @Nullable String serverName) {
        this.host = host;
        this.port = port;
        this.serverName = serverName == null ? null : serverName.toLowerCase(Locale.ROOT);
    }

    @Nullable
    String serverName() {
        return serverName;
    }

    void setServerName(@Nullable String name) {
        serverName = name;
    }

    void setCipherSuite(CipherSuite agreed) {
        suite = agreed;
    }

    void setOwnChain(List<X509Certificate> chain) {
        ownChain = chain;
    }

    /** Only a chain that has been verified is ever set. */
    void setPeerChain(List<X509Certificate> chain) {
        peerChain = chain;
    }

    List<X509Certificate> peerChain() {
        return peerChain;
    }

    boolean hasPeerChain() {
        return !peerChain.isEmpty();
    }

    void resume(Session earlier) {
        resume(earlier.created, earlier.peerChain);
    }

    void resume(long creationTime, List<X509Certificate> verified) {
        created = creationTime;
        peerChain = verified;
    }

    /** While certificates are being verified the suite is not set, and only "1.2 or later" matters to the JDK. */
    @Override
    public String getProtocol() {
        return suite == null ? CipherSuite.TLS12 : suite.version();
    }

    @Override
    public String getCipherSuite() {
        return suite == null ? "SSL_NULL_WITH_NULL_NULL" : suite.name();
    }

    /** A session is found by its ticket, and has no id. */
    @Override
    public byte[] getId() {
        return new byte[0];
    }

    @Override
    public @Nullable SSLSessionContext getSessionContext() {
        return null;
    }

    @Override
    public long getCreationTime() {
        return created;
    }

    @Override
    public long getLastAccessedTime() {
        return connected;
    }

    /** A client will not resume it. A server cannot take back a ticket. */
    @Override
    public void invalidate() {
        invalidated = true;
    }

    @Override
    public boolean isValid() {
        return !invalidated;
    }

    @Override
    public Certificate[] getPeerCertificates() throws SSLPeerUnverifiedException {
        return verifiedPeerChain().toArray(X509Certificate[]::new);
    }

    @Override
    public Principal getPeerPrincipal() throws SSLPeerUnverifiedException {
        return verifiedPeerChain().getFirst().getSubjectX500Principal();
    }

    private List<X509Certificate> verifiedPeerChain() throws SSLPeerUnverifiedException {
        if (peerChain.isEmpty()) {
            throw new SSLPeerUnverifiedException("the peer showed no certificate");
        }
        return peerChain;
    }

    /** A client's are those that it would show, since libssl does not say whether the server asked. */
    @Override
    public Certificate @Nullable [] getLocalCertificates() {
        return ownChain.isEmpty() ? null : ownChain.toArray(X509Certificate[]::new);
    }

    @Override
    public @Nullable Principal getLocalPrincipal() {
        return ownChain.isEmpty() ? null : ownChain.getFirst().getSubjectX500Principal();
    }

    @Override
    public @Nullable String getPeerHost() {
        return host;
    }

    @Override
    public int getPeerPort() {
        return port;
    }

    @Override
    public int getPacketBufferSize() {
        return TrafficKey.HEADER_BYTES + RecordLayer.MAX_PLAINTEXT + 2048;
    }

    @Override
    public int getApplicationBufferSize() {
        return RecordLayer.MAX_PLAINTEXT;
    }

    @Override
    public String[] getLocalSupportedSignatureAlgorithms() {
        return CERTIFICATE_SIGNATURES.toArray(String[]::new);
    }

    @Override
    public String[] getPeerSupportedSignatureAlgorithms() {
        return new String[0];
    }

    @Override
    public List<SNIServerName> getRequestedServerNames() {
        return serverName == null ? List.of() : List.of(new SNIHostName(serverName));
    }

    @Override
    public List<byte[]> getStatusResponses() {
        return List.of();
    }

    @Override
    public void putValue(String name, Object value) {
        Object replaced;
        synchronized (this) {
            if (values == null) {
                values = new HashMap<>();
            }
            replaced = values.put(requireNonNull(name, "name"), requireNonNull(value, "value"));
        }
        tellUnbound(name, replaced);
        if (value instanceof SSLSessionBindingListener listener) {
            listener.valueBound(new SSLSessionBindingEvent(this, name));
        }
    }

    @Override
    public synchronized @Nullable Object getValue(String name) {
        return values == null ? null : values.get(name);
    }

    @Override
    public void removeValue(String name) {
        Object removed;
        synchronized (this) {
            removed = values == null ? null : values.remove(name);
        }
        tellUnbound(name, removed);
    }

    private void tellUnbound(String name, @Nullable Object value) {
        if (value instanceof SSLSessionBindingListener listener) {
            listener.valueUnbound(new SSLSessionBindingEvent(this, name));
        }
    }

    @Override
    public synchronized String[] getValueNames() {
        return values == null ? new String[0] : values.keySet().toArray(String[]::new);
    }
}
