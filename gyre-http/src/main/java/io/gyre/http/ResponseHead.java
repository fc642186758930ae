package io.gyre.http;

import io.gyre.buffer.Buffer;

/**
 * A response's head with the fields that a server adds, and then its body if that is bytes.
 *
 * @param method that of the request
 * @param date the line of the Date field
 */
record ResponseHead(Response response, String method, long framing, Persistence persistence, DateLine date)
        implements Output {
    private static final byte[] CLOSE = Syntax.bytes("Connection: close\r\n");
    private static final byte[] KEEP_ALIVE = Syntax.bytes("Connection: keep-alive\r\n");
    private static final byte[] UPGRADE = Syntax.bytes("Connection: Upgrade\r\n");

    /** What the head says of the connection's future. */
    enum Persistence {
        UNSAID,
        CLOSE,

        /** HTTP/1.0 closes unless it is told otherwise. */
        KEEP_ALIVE
    }

    @Override
    public void writeTo(Buffer out) {
        int omitted = persistence == Persistence.UNSAID ? 0 : Field.CONNECTION;
        HeadBuilder head = Wire.beginHead(response, method, framing, omitted);
        if (!response.headers().has(Field.DATE) && !Status.isInformational(response.status())) {
            date.addTo(head);
        }
        if (persistence != Persistence.UNSAID) {
            head.add(persistence == Persistence.CLOSE ? CLOSE : KEEP_ALIVE);
            if (response.headers().has(Field.UPGRADE)) {
                // The response's own Connection was left out, and RFC 9110, section 7.8, wants this beside an Upgrade.
                head.add(UPGRADE);
            }
        }
        head.finish(out);
        if (response.body() instanceof BytesBody whole && Framing.carriesBody(response.status(), method)) {
            out.write(whole.bytes());
        }
    }
}
