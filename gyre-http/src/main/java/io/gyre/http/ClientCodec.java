package io.gyre.http;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Decoder;
import io.gyre.channel.Encoder;
import io.gyre.channel.Limits;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Encodes one connection's requests, and decodes the responses to them. */
final class ClientCodec implements Decoder<ResponsePart>, Encoder<RequestPart> {
    /** What a response's framing depends on. */
    private record Asked(String method, boolean offersUpgrade) {}

    private final HttpLimits limits;
    private final HeadScanner scanner = new HeadScanner();
    private final ContentEncoder output = new ContentEncoder();
    private final ArrayDeque<Asked> unanswered = new ArrayDeque<>(2);
    private @Nullable ContentDecoder input;

    /** Whether the bytes that follow are another protocol's. */
    private boolean switched;

    ClientCodec(HttpLimits limits) {
        this.limits = limits;
    }

    /** Whether the body that is being decoded ends only with the connection. */
    boolean readsUntilClose() {
        return input != null && input.endsAtClose();
    }

    @Override
    public @Nullable ResponsePart decode(Buffer in, Limits unused) throws BadMessageException {
        try {
            return next(in);
        } catch (BadMessageException error) {
            throw asBadGateway(error);
        }
    }

    @Override
    public @Nullable ResponsePart decodeLast(Buffer in, Limits unused) throws BadMessageException {
        try {
            ResponsePart part = next(in);
            if (part == null && input != null) {
                part = input.atEndOfInput();
                input = null;
            } else if (part == null && !switched && !in.isEmpty()) {
                throw BadMessageException.malformed("the input ended inside a head");
            }
            return part;
        } catch (BadMessageException error) {
            throw asBadGateway(error);
        }
    }

    private static BadMessageException asBadGateway(BadMessageException error) {
        return new BadMessageException(502, error.getMessage(), error.getCause());
    }

    private @Nullable ResponsePart next(Buffer in) throws BadMessageException {
        if (input != null) {
            Content content = input.decode(in);
            if (content instanceof Content.End) {
                input = null;
            }
            return content;
        }
        if (switched || in.isEmpty()) {
            return null;
        }
        if (unanswered.isEmpty()) {
            throw BadMessageException.malformed("the server sent bytes when no request was waiting for a response");
        }
        Response head = ResponseParser.read(in, scanner, limits);
        return head == null ? null : begin(head, unanswered.element());
    }

    private Response begin(Response head, Asked asked) throws BadMessageException {
        int status = head.status();
        if (status == 101 && !asked.offersUpgrade) {
            throw BadMessageException.malformed("the server switched protocols, and the request had no Upgrade");
        }
        switched = Status.endsHttp(status, asked.method);
        if (switched || Status.isInformational(status)) {
            return head;
        }
        unanswered.remove();
        long framing = Framing.carriesBody(status, asked.method)
                ? Framing.declared(head.version(), head.headers(), Framing.UNTIL_CLOSE)
                : 0;
        input = new ContentDecoder(framing, limits);
        return head.withBody(Body.inParts(framing < 0 ? Body.UNKNOWN_LENGTH : framing));
    }

    @Override
    public void encode(RequestPart part, Buffer out) {
        switch (part) {
            case Content content -> output.encode(content, out);
            case Request request -> {
                output.checkHead(request.body());
                output.begin(request.body(), Wire.writeHead(request, out), true, out);
                unanswered.add(new Asked(request.method(), request.headers().has(Field.UPGRADE)));
            }
        }
    }
}
