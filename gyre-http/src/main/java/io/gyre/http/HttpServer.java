package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Layer;
import io.gyre.channel.Pipeline;

/**
 * Serves HTTP/1.1 on the connections that it is given. Immutable, so any thread may use it.
 *
 * {@snippet :
 * HttpServer http = HttpServer.of((request, exchange) -> Response.text("Hello"));
 * new ServerBootstrap().group(group).childPipeline(http::serve).bind(8080);
 * }
 *
 * <p>It owns keep-alive, the order of pipelined responses, framing, {@code Date}, HEAD, {@code 100-continue}, unread
 * bodies and timeouts. A graceful shutdown of the group finishes the requests in flight.
 */
public final class HttpServer {
    private static final Layer<Buffer, Buffer, Output, Buffer> ENCODING = Layer.encoding(Output::writeTo);

    private final HttpService service;
    private final HttpLimits limits;

    private HttpServer(HttpService service, HttpLimits limits) {
        this.service = requireNonNull(service, "service");
        this.limits = requireNonNull(limits, "limits");
    }

    /** {@return a server for a service, with the default limits} */
    public static HttpServer of(HttpService service) {
        return new HttpServer(service, HttpLimits.DEFAULT);
    }

    /** {@return this server with other limits} */
    public HttpServer withLimits(HttpLimits limits) {
        return new HttpServer(service, limits);
    }

    /**
     * Ends a connection's pipeline with this server, behind any byte filters such as TLS. Call it in the initializer.
     *
     * @return the channel, to which nothing can be written
     */
    public Channel<Void> serve(Pipeline<Buffer, Buffer> pipeline) {
        Channel<?> channel = pipeline.add(ENCODING).handle(new ServerConnection(this));
        @SuppressWarnings("unchecked") // Void has no values, so nothing of a wrong type can be written.
        Channel<Void> closedToWrites = (Channel<Void>) channel;
        return closedToWrites;
    }

    HttpLimits limits() {
        return limits;
    }

    HttpService service() {
        return service;
    }
}
