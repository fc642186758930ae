package io.gyre.http;

/** What a server does with a request. One service serves every connection, so it is called on many loops at once. */
@FunctionalInterface
public interface HttpService {
    /**
     * Answers a request whose head has arrived; its body may still be on the way. This runs on the exchange's loop, and
     * must not block: return {@link Reply#blocking} for that. What it throws is logged, and the client gets a 500 that
     * reveals nothing.
     */
    Reply serve(Request request, Exchange exchange) throws Exception;
}
