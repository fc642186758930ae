package io.gyre.examples.proxy;

import static io.gyre.examples.common.Servers.HOST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gyre.buffer.Bytes;
import io.gyre.client.ClientException;
import io.gyre.client.PoolSettings;
import io.gyre.examples.common.Servers;
import io.gyre.examples.common.Tools;
import io.gyre.http.Body;
import io.gyre.http.BodyWriter;
import io.gyre.http.CallOptions;
import io.gyre.http.HttpClient;
import io.gyre.http.HttpServer;
import io.gyre.http.Request;
import io.gyre.http.Response;
import io.gyre.loop.EventLoopGroup;
import io.gyre.tls.TlsClient;
import io.gyre.tls.Trust;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The client against an nginx of the test's own, on loopback. */
class NginxTest {
    enum Route {
        PLAIN,
        TLS,
        UNIX,
        PROXIED
    }

    @SuppressWarnings("InlineFormatString") // It would bury the method that starts nginx.
    private static final String CONFIGURATION = """
            daemon off;
            master_process off;
            pid nginx.pid;
            error_log stderr notice;
            events {}
            http {
                access_log off;
                client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
                uwsgi_temp_path uwsgi; scgi_temp_path scgi;
                keepalive_requests 50;
                server {
                    listen 127.0.0.1:%d;
                    listen 127.0.0.1:%d ssl;
                    listen unix:%s;
                    ssl_certificate cert.pem; ssl_certificate_key key.pem;
                    ssl_protocols TLSv1.2 TLSv1.3;
                    root files;
                    location / { dav_methods PUT; client_max_body_size 0; }
                    location /who { return 200 "$connection $args"; }
                    location /small { client_max_body_size 1k; dav_methods PUT; }
                    location /drop { return 444; }
                    location /chunked/ { alias files/; ssi on; ssi_types *; add_trailer Done yes; }
                    location /until-close/ { alias files/; ssi on; ssi_types *; chunked_transfer_encoding off; }
                }
            }
            """;

    @TempDir
    static Path home;

    private static EventLoopGroup group;
    private static Process nginx;
    private static Bytes content;
    private static int plainPort;
    private static int tlsPort;
    private static int proxyPort;

    @BeforeAll
    static void start() throws Exception {
        byte[] bytes = new byte[3_000_001];
        new Random(1).nextBytes(bytes);
        content = Bytes.copyOf(bytes);
        Files.write(Files.createDirectory(home.resolve("files")).resolve("big"), bytes);
        Tools.run(
                List.of("openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=nginx".split(" ")),
                "-addext",
                "subjectAltName=IP:" + HOST,
                "-keyout",
                home.resolve("key.pem").toString(),
                "-out",
                home.resolve("cert.pem").toString());
        // nginx cannot tell which port it was given, so two free ones are found for it.
        try (var plain = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST));
                var tls = new ServerSocket(0, 1, InetAddress.ofLiteral(HOST))) {
            plainPort = plain.getLocalPort();
            tlsPort = tls.getLocalPort();
        }
        Files.writeString(
                home.resolve("nginx.conf"), CONFIGURATION.formatted(plainPort, tlsPort, home.resolve("socket")));
        nginx = Tools.start(List.of("nginx", "-e", "stderr", "-p", home + "/", "-c", "nginx.conf"));
        // It logs its limit on files once it is listening.
        var log = new StringBuilder();
        assertThat(nginx.inputReader().lines().anyMatch(line -> log.append(line).indexOf("RLIMIT_NOFILE") >= 0))
                .as("nginx started, with the log %s", log)
                .isTrue();
        group = EventLoopGroup.of(2);
        proxyPort = Servers.start(group, HttpServer.of(new ReverseProxy(client(Route.TLS, 8)))::serve);
    }

    @AfterAll
    static void stop() throws Exception {
        if (group != null) {
            group.close();
        }
        if (nginx != null) {
            nginx.destroyForcibly().waitFor();
        }
    }

    private static HttpClient client(Route route, int connections) throws Exception {
        HttpClient.Builder builder = HttpClient.builder(group).pool(PoolSettings.of(connections));
        return switch (route) {
            case PLAIN -> builder.build("http://" + HOST + ":" + plainPort);
            case PROXIED -> builder.build("http://" + HOST + ":" + proxyPort);
            case UNIX ->
                builder.connectTo(UnixDomainSocketAddress.of(home.resolve("socket")))
                        .build("http://nginx");
            case TLS ->
                builder.tls(TlsClient.of(Trust.fromPem(home.resolve("cert.pem"))))
                        .build("https://" + HOST + ":" + tlsPort);
        };
    }

    private static String text(Response response) throws Exception {
        return response.body().readAll().sync().toString(UTF_8);
    }

    @ParameterizedTest
    @EnumSource(names = {"PLAIN", "TLS", "UNIX"})
    void eachConnectionCarriesAsManyRequestsAsNginxAllows(Route route) throws Exception {
        try (HttpClient client = client(route, 1)) {
            var calls = IntStream.range(0, 200)
                    .mapToObj(i -> client.fetch(Request.get("/who?" + i)))
                    .toList();
            String[] connections = new String[calls.size()];
            for (int i = 0; i < calls.size(); i++) {
                String[] words = text(calls.get(i).sync()).split(" ", -1);
                assertThat(words[1]).isEqualTo(Integer.toString(i));
                connections[i] = words[0];
            }
            assertThat(List.of(connections).stream().distinct()).hasSize(4);
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyFramingOfAResponseIsRead(Route route) throws Exception {
        try (HttpClient client = client(route, 1)) {
            for (String path : List.of("/big", "/chunked/big", "/until-close/big")) {
                Body body = client.send(Request.get(path)).sync().body();
                assertThat(body.length()).isEqualTo(path.equals("/big") ? content.size() : Body.UNKNOWN_LENGTH);
                try (InputStream in = body.asInputStream()) {
                    assertThat(Bytes.copyOf(in.readAllBytes())).isEqualTo(content);
                }
                assertThat(body.trailers().contains("Done")).isEqualTo(path.startsWith("/chunked"));
            }
            Response head = client.fetch(Request.of("HEAD", "/big")).sync();
            assertThat(head.headers().get("Content-Length")).isEqualTo(Integer.toString(content.size()));
            Request conditional = Request.get("/big")
                    .withHeader("If-None-Match", head.headers().get("ETag"));
            assertThat(client.fetch(conditional).sync().status()).isEqualTo(304);
            Response range = client.fetch(Request.get("/big").withHeader("Range", "bytes=5-9"))
                    .sync();
            assertThat(range.body().readAll().sync()).isEqualTo(content.slice(5, 5));
        }
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfBodyIsStoredAfterItsInvitation(Route route) throws Exception {
        BodyWriter chunked = Body.writer(group.next());
        chunked.write(content);
        chunked.end();
        try (HttpClient client = client(route, 1)) {
            for (Body body : List.of(Body.of(content), Body.file(home.resolve("files/big")), chunked.body())) {
                List<Integer> interim = new CopyOnWriteArrayList<>();
                Request put = Request.of("PUT", "/copy").withBody(body).withHeader("Expect", "100-continue");
                var call =
                        client.fetch(put, CallOptions.DEFAULT.withInterimListener(head -> interim.add(head.status())));
                assertThat(call.map(Response::status).sync()).isEqualTo(201);
                assertThat(interim).containsExactly(100);
                assertThat(Files.mismatch(home.resolve("files/copy"), home.resolve("files/big")))
                        .isEqualTo(-1);
                Files.delete(home.resolve("files/copy"));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRefusalReachesAClientThatIsStillSending(Route route) throws Exception {
        try (HttpClient client = client(route, 1)) {
            Request put = Request.of("PUT", "/small").withBody(Body.of(content));
            assertThat(client.fetch(put).sync().status()).isEqualTo(413);
            assertThat(client.fetch(put.withHeader("Expect", "100-continue"))
                            .sync()
                            .status())
                    .isEqualTo(413);
            assertThat(client.fetch(Request.get("/who")).sync().status()).isEqualTo(200);
        }
    }

    @Test
    void aBodyLargerThanTheWriteQueueIsSent() throws Exception {
        try (HttpClient client = client(Route.PLAIN, 1)) {
            Request put = Request.of("PUT", "/huge").withBody(Body.of(Bytes.copyOf(new byte[65 << 20])));
            assertThat(client.send(put).sync().status()).isEqualTo(201);
            assertThat(home.resolve("files/huge")).hasSize(65 << 20);
        }
    }

    @Test
    void aDroppedRequestAndAnUntrustedCertificateFailWithTheirCauses() throws Exception {
        try (HttpClient client = client(Route.TLS, 1)) {
            assertThatThrownBy(client.fetch(Request.get("/drop"))::sync)
                    .isInstanceOf(ClientException.class)
                    .hasMessageContaining("before the response began");
        }
        try (HttpClient client = HttpClient.of(group, "https://" + HOST + ":" + tlsPort)) {
            var call = client.fetch(Request.get("/who"), CallOptions.DEFAULT.withTimeout(Duration.ofDays(1)));
            assertThatThrownBy(call::sync)
                    .hasMessageContaining("nothing was sent")
                    .hasCauseInstanceOf(SSLHandshakeException.class);
        }
    }
}
