package io.gyre.openssl;

import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;

/**
 * A handshake as a trust manager sees it. The JDK's checks a host name only if it is given an SSLEngine, from which it
 * reads the session and the parameters. Nothing else of an engine is here.
 */
final class EngineView extends SSLEngine {
    private final Session session;
    private final boolean client;

    EngineView(Session session, boolean client) {
        super(session.getPeerHost(), session.getPeerPort());
        this.session = session;
        this.client = client;
    }

    @Override
    public SSLSession getHandshakeSession() {
        return session;
    }

    @Override
    public SSLParameters getSSLParameters() {
        var parameters = new SSLParameters();
        if (client) {
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            parameters.setServerNames(session.getRequestedServerNames());
        }
        return parameters;
    }

    @Override
    public boolean getUseClientMode() {
        return client;
    }

    private static UnsupportedOperationException onlyAView() {
        return new UnsupportedOperationException("this is only a view of a handshake that libssl is doing");
    }

    @Override
    public SSLEngineResult wrap(ByteBuffer[] sources, int offset, int length, ByteBuffer target) {
        throw onlyAView();
    }

    @Override
    public SSLEngineResult unwrap(ByteBuffer source, ByteBuffer[] targets, int offset, int length) {
        throw onlyAView();
    }

    @Override
    public Runnable getDelegatedTask() {
        throw onlyAView();
    }

    @Override
    public void closeInbound() {
        throw onlyAView();
    }

    @Override
    public boolean isInboundDone() {
        throw onlyAView();
    }

    @Override
    public void closeOutbound() {
        throw onlyAView();
    }

    @Override
    public boolean isOutboundDone() {
        throw onlyAView();
    }

    @Override
    public String[] getSupportedCipherSuites() {
        throw onlyAView();
    }

    @Override
    public String[] getEnabledCipherSuites() {
        throw onlyAView();
    }

    @Override
    public void setEnabledCipherSuites(String[] suites) {
        throw onlyAView();
    }

    @Override
    public String[] getSupportedProtocols() {
        throw onlyAView();
    }

    @Override
    public String[] getEnabledProtocols() {
        throw onlyAView();
    }

    @Override
    public void setEnabledProtocols(String[] protocols) {
        throw onlyAView();
    }

    @Override
    public SSLSession getSession() {
        throw onlyAView();
    }

    @Override
    public void beginHandshake() {
        throw onlyAView();
    }

    @Override
    public SSLEngineResult.HandshakeStatus getHandshakeStatus() {
        throw onlyAView();
    }

    @Override
    public void setUseClientMode(boolean mode) {
        throw onlyAView();
    }

    @Override
    public void setNeedClientAuth(boolean need) {
        throw onlyAView();
    }

    @Override
    public boolean getNeedClientAuth() {
        throw onlyAView();
    }

    @Override
    public void setWantClientAuth(boolean want) {
        throw onlyAView();
    }

    @Override
    public boolean getWantClientAuth() {
        throw onlyAView();
    }

    @Override
    public void setEnableSessionCreation(boolean enable) {
        throw onlyAView();
    }

    @Override
    public boolean getEnableSessionCreation() {
        throw onlyAView();
    }
}
