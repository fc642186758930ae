package io.gyre.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.gyre.bench.load.Script.Pair;
import io.gyre.bench.load.Script.Unchecked;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.util.List;
import java.util.Locale;

/** The loads that speak HTTP/1.1 and WebSocket. */
public final class Web {
    private static final int TARGET_BYTES = 16;
    private static final int DATE_BYTES = 29;
    private static final String DATE = "\r\ndate: ";
    private static final String REQUEST = """
            GET %s HTTP/1.1\r
            Host: shop.localhost\r
            User-Agent: gyre-bench/1.0 (Linux; x86_64)\r
            Accept: application/json,text/plain;q=0.9,image/avif;q=0.8,*/*;q=0.5\r
            Accept-Language: en-GB,en;q=0.8\r
            Cookie: basket=7c1e55b90d3a4f62; currency=EUR\r
            Connection: keep-alive\r
            \r
            """;
    private static final String UPGRADE = """
            GET / HTTP/1.1\r
            Host: localhost\r
            Connection: Upgrade\r
            Upgrade: websocket\r
            Sec-WebSocket-Version: 13\r
            Sec-WebSocket-Key: Z3lyZS1iZW5jaC1ub25jZQ==\r
            \r
            """;

    private static final byte WHOLE_TEXT = (byte) 0x81;
    private static final int MASKED = 0x80;
    private static final int MASK_BYTES = 4;

    private Web() {}

    /** Requests of six headers, each of which is answered with its target. */
    public static Load http(int connections, int inFlight, Dialer dialer) {
        return new ClosedLoop(connections, dialer, server -> {
            try (ByteChannel channel = dialer.connect(server)) {
                return httpScript(ask(channel, REQUEST.formatted("/".repeat(TARGET_BYTES))), inFlight);
            }
        });
    }

    /** Every reply must have the same head as the server's first, but for the date. */
    static Script httpScript(String head, int inFlight) throws IOException {
        String folded = head.toLowerCase(Locale.ROOT);
        for (String part :
                List.of("http/1.1 200 ", DATE, "\r\ncontent-type: text/plain", "content-length: " + TARGET_BYTES)) {
            if (!folded.contains(part)) {
                throw new IOException("the response lacks '" + part.strip() + "': " + head);
            }
        }
        int date = folded.indexOf(DATE) + DATE.length();
        return new Script(inFlight, new Unchecked(date, date + DATE_BYTES), random -> {
            String target = "/" + new String(Format.RAW.message(TARGET_BYTES - 1, random), US_ASCII);
            return new Pair(REQUEST.formatted(target).getBytes(US_ASCII), (head + target).getBytes(US_ASCII));
        });
    }

    /** Text messages that are short enough for a length of one byte, each of which is echoed. */
    public static Load webSocket(int connections, int size, int inFlight) {
        var script = new Script(inFlight, Unchecked.NOTHING, random -> {
            byte[] text = Format.RAW.message(size, random);
            byte[] mask = new byte[MASK_BYTES];
            random.nextBytes(mask);
            ByteBuffer request = ByteBuffer.allocate(2 + MASK_BYTES + size);
            request.put(WHOLE_TEXT).put((byte) (MASKED | size)).put(mask);
            for (int i = 0; i < size; i++) {
                request.put((byte) (text[i] ^ mask[i % MASK_BYTES]));
            }
            ByteBuffer reply = ByteBuffer.allocate(2 + size);
            reply.put(WHOLE_TEXT).put((byte) size).put(text);
            return new Pair(request.flip(), reply.flip());
        });
        Dialer upgrading = server -> {
            ByteChannel channel = Dialer.plain().connect(server);
            String head = ask(channel, UPGRADE);
            if (!head.startsWith("HTTP/1.1 101 ")) {
                channel.close();
                throw new IOException("the upgrade was refused: " + head);
            }
            return channel;
        };
        return new ClosedLoop(connections, upgrading, _ -> script);
    }

    /** Sends a request, and reads the response's head and no further. */
    private static String ask(ByteChannel channel, String request) throws IOException {
        long began = System.nanoTime();
        for (ByteBuffer bytes = US_ASCII.encode(request); bytes.hasRemaining(); Patience.check(began)) {
            channel.write(bytes);
        }
        var head = new StringBuilder();
        for (ByteBuffer one = ByteBuffer.allocate(1); head.indexOf("\r\n\r\n") < 0; Patience.check(began)) {
            int count = channel.read(one.clear());
            if (count < 0) {
                throw new EOFException("the server closed a connection that was owed a response");
            } else if (count > 0) {
                head.append((char) one.get(0));
            }
        }
        return head.toString();
    }
}
