package io.gyre.http.websocket;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.Deflater;

/** Generates what one end might send, and damages it. */
final class Conversations {
    /** How many seeds a test runs. */
    static final int SEEDS = Integer.getInteger("gyre.test.seeds", 3000);

    private static final int[] CHARACTERS = {'a', 'b', ' ', 0, 0x7f, 0x80, 0x7ff, 0x800, 0xffff, 0x10000, 0x10ffff};
    private static final int[] CODES = {1000, 1001, 1003, 1007, 1011, 3000, 4999};

    /** Valid input, and what it means. */
    record Conversation(Bytes input, List<Object> events) {}

    private final Random random;
    private final Decoding receiver;
    private final Buffer input = new Buffer();
    private final List<Object> events = new ArrayList<>();

    private Conversations(Random random, Decoding receiver) {
        this.random = random;
        this.receiver = receiver;
    }

    static Conversation generate(Random random, Decoding receiver) {
        return new Conversations(random, receiver).generate();
    }

    private Conversation generate() {
        try (var deflater = new Deflater(1 + random.nextInt(9), true)) {
            for (int i = random.nextInt(5); i >= 0; i--) {
                addMessage(deflater);
            }
        }
        if (random.nextBoolean()) {
            int code = CODES[random.nextInt(CODES.length)];
            addFrame(Wire.CLOSE, Wire.status(code, "adiós"));
            events.add(CloseStatus.of(code, "adiós"));
        }
        return new Conversation(input.readBytes(), events);
    }

    private void addMessage(Deflater deflater) {
        int size = random.nextInt(random.nextInt(200) == 0 ? 70_000 : random.nextBoolean() ? 10 : 200);
        Message message = random.nextBoolean() ? Message.text(text(size / 2)) : Message.binary(Wire.noise(size));
        int first = message instanceof Message.Text ? Wire.TEXT_START : Wire.BINARY_START;
        Buffer rest = new Buffer();
        if (receiver.deflate() != null && random.nextBoolean()) {
            first |= Wire.COMPRESSED;
            rest.write(Wire.deflate(message.bytes(), deflater));
            if (!receiver.deflate().peerKeepsContext()) {
                deflater.reset();
            }
        } else {
            rest.write(message.bytes());
        }
        for (; random.nextInt(3) == 0; first = Wire.MIDDLE) {
            addFrame(first, rest.readBytes(random.nextInt(rest.size() + 1)));
            if (random.nextBoolean()) {
                addPingOrPong();
            }
        }
        addFrame(first | Wire.END, rest.readBytes());
        events.add(message);
    }

    private String text(int length) {
        StringBuilder text = new StringBuilder();
        int kinds = random.nextBoolean() ? 3 : CHARACTERS.length;
        random.ints(length, 0, kinds).forEach(kind -> text.appendCodePoint(CHARACTERS[kind]));
        return text.toString();
    }

    private void addPingOrPong() {
        Bytes payload = Wire.noise(random.nextInt(126));
        boolean ping = random.nextBoolean();
        addFrame(ping ? Wire.PING : Wire.PONG, payload);
        events.add(ping ? new Decoding.Ping(payload) : new Decoding.Pong(payload));
    }

    private void addFrame(int first, Bytes payload) {
        input.write(Wire.frameFor(receiver.role(), first, payload));
    }

    /** Flips bits, and drops or repeats a run of bytes. */
    static Bytes damage(Random random, Bytes input) {
        byte[] bytes = input.toByteArray();
        for (int i = random.nextInt(3); i >= 0; i--) {
            int at = random.nextInt(random.nextInt(4) == 0 ? 2 : bytes.length);
            bytes[at] ^= (byte) (1 << random.nextInt(8));
        }
        int end = random.nextInt(bytes.length);
        int restart = random.nextInt(3) == 0 ? random.nextInt(bytes.length) : end;
        return new Buffer()
                .write(bytes, 0, end)
                .write(bytes, restart, bytes.length - restart)
                .readBytes();
    }

    static int[] cuts(Random random, Bytes input) {
        return random.ints(1 + random.nextInt(8), 0, input.size() + 1).sorted().toArray();
    }
}
