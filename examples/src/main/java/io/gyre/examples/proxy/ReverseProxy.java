package io.gyre.examples.proxy;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Channels;
import io.gyre.channel.Timeout;
import io.gyre.client.ClientException;
import io.gyre.client.PoolSettings;
import io.gyre.examples.common.Service;
import io.gyre.http.CallOptions;
import io.gyre.http.Exchange;
import io.gyre.http.Headers;
import io.gyre.http.HttpClient;
import io.gyre.http.HttpServer;
import io.gyre.http.HttpService;
import io.gyre.http.Reply;
import io.gyre.http.Request;
import io.gyre.http.Response;
import io.gyre.http.Upgrade;
import io.gyre.http.Version;
import io.gyre.loop.LoopFuture;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A reverse proxy for one backend. It never touches a body: each is given to the next message as it is, and so flows
 * only as fast as its last reader takes it. The same goes for trailers, and for a body that waits for 100 Continue.
 */
public final class ReverseProxy implements HttpService {
    public static final String ARGUMENTS = "--backend URL " + Service.ARGUMENTS;

    private static final int MAX_BACKEND_CONNECTIONS = 1024;
    private static final Duration TUNNEL_IDLE_TIME = Duration.ofMinutes(10);

    private final HttpClient backend;

    ReverseProxy(HttpClient backend) {
        this.backend = backend;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        List<String> others = new ArrayList<>(List.of(args));
        int option = others.indexOf("--backend");
        if (option < 0 || option + 1 == args.length) {
            throw new IllegalArgumentException("--backend takes the server to forward to, as in http://127.0.0.1:8080");
        }
        others.subList(option, option + 2).clear();
        Service.parse(others.toArray(String[]::new), 8082).runOnGroup("proxy", group -> {
            // The client closes with its group.
            HttpClient backend = HttpClient.builder(group)
                    .pool(PoolSettings.of(MAX_BACKEND_CONNECTIONS))
                    .build(args[option + 1]);
            return HttpServer.of(new ReverseProxy(backend))::serve;
        });
    }

    @Override
    public Reply serve(Request request, Exchange exchange) {
        if (request.method().equals("CONNECT")) {
            return Response.text(501, "This proxy opens no tunnels.\n");
        }
        CallOptions options = CallOptions.DEFAULT.withInterimListener(head -> exchange.sendInterim(relayed(head)));
        LoopFuture<Reply> reply =
                offersUpgrade(request) ? upgrade(request, options, exchange) : forward(request, options, exchange);
        return Reply.later(reply.recover(IOException.class, ReverseProxy::failure));
    }

    private LoopFuture<Reply> forward(Request request, CallOptions options, Exchange exchange) {
        LoopFuture<Response> call = backend.send(forwarded(request, exchange), options);
        exchange.whenGone().addListener(_ -> call.cancel(false));
        return call.map(ReverseProxy::relayed);
    }

    /** Any other request is forwarded without its offer, as a server may always ignore one. */
    private static boolean offersUpgrade(Request request) {
        return request.headers().contains("Upgrade")
                && request.headers().hasToken("Connection", "upgrade")
                && request.version() == Version.HTTP_1_1
                && request.body().length() == 0;
    }

    private LoopFuture<Reply> upgrade(Request request, CallOptions options, Exchange exchange) {
        Request offer = forwarded(request, exchange).withHeader("Upgrade", protocols(request.headers()));
        LoopFuture<Upgrade<Buffer>> call = backend.upgrade(
                offer, options, (_, pipeline) -> Channels.parked().build(pipeline));
        exchange.whenGone().addListener(_ -> {
            // A connection that has switched already would wait for its pipe for ever.
            if (!call.cancel(false) && call.isSuccess() && call.resultNow().channel() != null) {
                requireNonNull(call.resultNow().channel()).abort();
            }
        });
        return call.map(ReverseProxy::tunnel);
    }

    private static Reply tunnel(Upgrade<Buffer> answer) {
        Channel<Buffer> server = answer.channel();
        Response head = relayed(answer.response());
        if (server == null) {
            return head;
        }
        return Reply.upgrade(
                head.withHeader("Upgrade", protocols(answer.response().headers())), pipeline -> {
                    Channel<Buffer> client = Channels.parked().build(pipeline);
                    client.setTimeout(Timeout.IDLE, TUNNEL_IDLE_TIME);
                    var _ = Channels.pipe(client, server);
                    return client;
                });
    }

    private static String protocols(Headers headers) {
        return String.join(", ", headers.elements("Upgrade"));
    }

    private static Request forwarded(Request request, Exchange exchange) {
        // What a client says about its own address cannot be trusted, so it is replaced.
        Headers headers = request.headers()
                .endToEnd()
                .without("Forwarded")
                .without("X-Forwarded-For")
                .plus("Via", via(request.version()));
        if (exchange.remoteAddress() instanceof InetSocketAddress client) {
            headers = headers.plus("X-Forwarded-For", client.getAddress().getHostAddress());
        }
        // An absolute target overrides Host. The backend gets one name, so that the two cannot be read differently.
        String authority = request.authority();
        String query = request.query();
        return request.withHeaders(authority == null ? headers : headers.with("Host", authority))
                .withTarget(query == null ? request.path() : request.path() + "?" + query);
    }

    private static Response relayed(Response response) {
        return response.withHeaders(response.headers().endToEnd().plus("Via", via(response.version())));
    }

    private static String via(Version received) {
        return received == Version.HTTP_1_0 ? "1.0 gyre" : "1.1 gyre";
    }

    private static Response failure(IOException error) {
        return switch (error instanceof ClientException failed
                ? failed.reason()
                : ClientException.Reason.CONNECTION_LOST) {
            case CONNECTION_LOST -> Response.text(502, "The backend gave no valid response.\n");
            case OVERLOADED, CLOSED -> Response.text(503, "The proxy cannot take the request now.\n");
            case TIMEOUT -> Response.text(504, "The backend did not respond in time.\n");
        };
    }
}
