package io.gyre.bench.server;

import io.gyre.tls.Identity;
import io.gyre.tls.TlsEngine;
import io.gyre.tls.TlsServer;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** A throwaway certificate, which both servers present and the client trusts. */
public final class SelfSigned {
    private static final String PASSWORD = "benchmark";

    private SelfSigned() {}

    /** Makes the key store, with the JDK's keytool. */
    public static void create(Path store) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-groupname", "secp256r1"));
        command.addAll(List.of("-dname", "CN=localhost", "-validity", "1"));
        command.addAll(List.of("-storepass", PASSWORD, "-keystore", store.toString()));
        Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
        List<String> output = keytool.inputReader().readAllLines();
        if (keytool.waitFor() != 0) {
            throw new IOException("keytool failed: " + String.join(" ", output));
        }
    }

    /** Writes the key and the certificate beside the store, and returns the options that give them to gyre echo. */
    public static List<String> echoOptions(Path store) throws IOException {
        try {
            KeyStore keys = load(store);
            String alias = keys.aliases().nextElement();
            byte[] certificate = keys.getCertificate(alias).getEncoded();
            byte[] key = keys.getKey(alias, PASSWORD.toCharArray()).getEncoded();
            return List.of(
                    "--tls-cert", writePem(store.resolveSibling("cert.pem"), "CERTIFICATE", certificate),
                    "--tls-key", writePem(store.resolveSibling("key.pem"), "PRIVATE KEY", key));
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot load " + store, e);
        }
    }

    private static String writePem(Path file, String label, byte[] content) throws IOException {
        String text = Base64.getMimeEncoder().encodeToString(content);
        Files.writeString(file, "-----BEGIN %s-----\n%s\n-----END %s-----\n".formatted(label, text, label));
        file.toFile().deleteOnExit();
        return file.toString();
    }

    /** A context that trusts the certificate. */
    public static SSLContext context(Path store) throws IOException {
        return contexts(store).get();
    }

    /** Makes such contexts. A new one has no session to resume. */
    public static Supplier<SSLContext> contexts(Path store) throws IOException {
        try {
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(load(store));
            return () -> newContext(trust.getTrustManagers());
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot load " + store, e);
        }
    }

    private static SSLContext newContext(TrustManager[] trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLSv1.3");
            context.init(null, trust, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no TLS 1.3", e);
        }
    }

    /** Gyre's server for the certificate, on the engine of this name. */
    public static TlsServer.Builder gyre(Path store, String engine) throws IOException {
        return TlsServer.builder(Identity.fromKeyStore(store, PASSWORD.toCharArray()))
                .engine(TlsEngine.named(engine));
    }

    /** Netty's server for the certificate: on the JDK's engine for "jdk", and otherwise on BoringSSL. */
    static SslContext netty(Path store, String engine) throws IOException {
        try {
            KeyStore keys = load(store);
            String alias = keys.aliases().nextElement();
            var key = (PrivateKey) keys.getKey(alias, PASSWORD.toCharArray());
            return SslContextBuilder.forServer(key, (X509Certificate) keys.getCertificate(alias))
                    .sslProvider(engine.equals("jdk") ? SslProvider.JDK : SslProvider.OPENSSL_REFCNT)
                    .build();
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot load " + store, e);
        }
    }

    private static KeyStore load(Path store) throws IOException, GeneralSecurityException {
        return KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
    }
}
