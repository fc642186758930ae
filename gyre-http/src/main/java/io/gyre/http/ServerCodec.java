package io.gyre.http;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Decoder;
import io.gyre.channel.Encoder;
import io.gyre.channel.Limits;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Decodes one connection's requests, and encodes the responses to them. */
final class ServerCodec implements Decoder<RequestPart>, Encoder<ResponsePart> {
    /** What a response's framing depends on. */
    private record Asked(String method, Version version, boolean maySwitch) {}

    /** Stands for a request that could not be read, and is refused. */
    private static final Asked UNREAD = new Asked("GET", Version.HTTP_1_1, false);

    private final HttpLimits limits;
    private final RequestParser parser = new RequestParser();
    private final ContentEncoder output = new ContentEncoder();
    private final ArrayDeque<Asked> unanswered = new ArrayDeque<>(2);
    private @Nullable ContentDecoder input;

    /** Whether the bytes behind the last request may be another protocol's, or are known to be. */
    private boolean holding;

    ServerCodec(HttpLimits limits) {
        this.limits = limits;
    }

    @Override
    public @Nullable RequestPart decode(Buffer in, Limits unused) throws BadMessageException {
        if (input != null) {
            Content content = input.decode(in);
            if (content instanceof Content.End) {
                input = null;
            }
            return content;
        }
        Request request = holding ? null : parser.read(in, limits);
        if (request != null) {
            int limit = limits.maxPipelinedRequests();
            if (unanswered.size() > limit) {
                throw BadMessageException.overLimit(
                        429, "the number of pipelined requests", limit + 1L, "maxPipelinedRequests", limit);
            }
            holding = request.isConnect() || request.offersUpgrade();
            unanswered.add(new Asked(request.method(), request.version(), holding));
            long length = request.body().length();
            input = new ContentDecoder(length == Body.UNKNOWN_LENGTH ? Framing.CHUNKED : length, limits);
        }
        return request;
    }

    @Override
    public @Nullable RequestPart decodeLast(Buffer in, Limits channelLimits) throws BadMessageException {
        RequestPart part = decode(in, channelLimits);
        if (part == null && input != null) {
            return input.atEndOfInput();
        }
        if (part == null && !holding && !in.isEmpty()) {
            throw BadMessageException.malformed("the input ended inside a head");
        }
        return part;
    }

    @Override
    public void encode(ResponsePart part, Buffer out) {
        switch (part) {
            case Content content -> output.encode(content, out);
            case Response response -> encodeHead(response, out);
        }
    }

    private void encodeHead(Response response, Buffer out) {
        output.checkHead(response.body());
        int status = response.status();
        Asked asked = unanswered.isEmpty() ? UNREAD : unanswered.element();
        if (Status.isInformational(status) && asked.version == Version.HTTP_1_0) {
            // Such a client would take it for the final response.
            output.begin(response.body(), 0, false, out);
            return;
        }
        if (status == 101 || !Status.isInformational(status)) {
            unanswered.poll();
            // Whatever came behind a CONNECT was meant for the tunnel, so it is not read as HTTP after a refusal
            // either.
            holding &= !asked.maySwitch || status == 101 || asked.method.equals("CONNECT");
        }
        long framing = Framing.ofResponse(response, asked.method, asked.version);
        Wire.beginHead(response, asked.method, framing, 0).finish(out);
        output.begin(response.body(), framing, Framing.carriesBody(status, asked.method), out);
    }
}
