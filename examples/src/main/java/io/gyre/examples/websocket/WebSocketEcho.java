package io.gyre.examples.websocket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Pipeline;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Service;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Sends each WebSocket frame back. It does enough of RFC 6455 for a well-behaved client, and does not check the order of
 * fragments or the UTF-8 of text.
 */
public final class WebSocketEcho {
    private static final Bytes GET = Bytes.of("GET ");
    private static final Bytes CRLF = Bytes.of("\r\n");
    private static final Bytes END_OF_HEAD = Bytes.of("\r\n\r\n");
    private static final Bytes END_OF_NAME = Bytes.of(":\r");
    private static final Bytes REFUSAL = Bytes.of("HTTP/1.1 400 Bad Request\r\nContent-Length: 0");
    private static final String KEY_SUFFIX = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

    private WebSocketEcho() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Service.parse(args, 8081).run("websocket", WebSocketEcho::serve);
    }

    static Channel<Bytes> serve(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(Codecs.delimited(END_OF_HEAD)).handle(WebSocketEcho::handshake);
    }

    private static void handshake(Channel<Bytes> channel, Bytes head) throws NoSuchAlgorithmException {
        String key = head.matches(0, GET) ? field(head, "Sec-WebSocket-Key") : null;
        if (key == null) {
            channel.write(REFUSAL);
            channel.close();
            return;
        }
        byte[] proof = MessageDigest.getInstance("SHA-1").digest((key + KEY_SUFFIX).getBytes(ISO_8859_1));
        channel.write(Bytes.of("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
                + "Sec-WebSocket-Accept: " + Base64.getEncoder().encodeToString(proof)));
        channel.upgrade(next -> next.add(Frame.CODEC).handle(WebSocketEcho::echo));
    }

    private static @Nullable String field(Bytes head, String name) {
        for (int start = 0; start < head.size(); ) {
            int crlf = head.indexOf(CRLF, start);
            int end = crlf < 0 ? head.size() : crlf;
            int colon = head.indexOfAny(END_OF_NAME, start);
            if (colon >= 0
                    && colon < end
                    && head.getString(start, colon - start, ISO_8859_1).equalsIgnoreCase(name)) {
                return head.getString(colon + 1, end - colon - 1, ISO_8859_1).strip();
            }
            start = end + CRLF.size();
        }
        return null;
    }

    private static void echo(Channel<Frame> channel, Frame frame) {
        switch (frame.opcode()) {
            case Frame.PING -> channel.write(new Frame(true, Frame.PONG, frame.payload()));
            case Frame.PONG -> {}
            case Frame.CLOSE -> {
                channel.write(frame);
                channel.close();
            }
            default -> channel.write(frame);
        }
    }
}
