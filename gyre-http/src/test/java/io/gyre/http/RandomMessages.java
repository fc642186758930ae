package io.gyre.http;

import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Makes valid messages from a seed, and damages them where parsers tend to differ. */
final class RandomMessages {
    /** How many seeds a test runs. */
    static final int SEEDS = Integer.getInteger("gyre.test.httpSeeds", 3000);

    private static final String[] DAMAGE = {
        "\r",
        "\n",
        "\r\n",
        "\r\n\r\n",
        " ",
        "\t",
        "\0",
        "\u000b",
        "\u000c",
        "\u007f",
        "\u0085",
        "\u00a0",
        ":",
        ";",
        ",",
        "\"",
        "\\",
        "+",
        "-",
        "0",
        "1",
        "f",
        "0x",
        "ffffffffffffffff",
        "chunked",
        "0\r\n\r\n",
        "\r\n ",
        "\r\nContent-Length: 1",
        "\r\nTransfer-Encoding: chunked",
        "HTTP/1.0"
    };

    private final SplittableRandom random;

    RandomMessages(long seed) {
        random = new SplittableRandom(seed);
    }

    String request() {
        String target = pick("/", "/p?q=", "http://h:1/") + text("abc/%20~|\u00e9", 20);
        String line = pick("GET", "POST", "PUT", "HEAD", "PURGE") + " " + target;
        return random.nextInt(8) == 0
                ? line + " HTTP/1.0\r\n" + fields() + (random.nextBoolean() ? "\r\n" : sized())
                : line + " HTTP/1.1\r\n" + fields() + "Host: h\r\n" + fields() + pick("\r\n", sized(), chunked());
    }

    String response() {
        return "HTTP/1.1 " + pick("200 OK", "404 ", "500 It broke") + "\r\n" + fields() + pick(sized(), chunked());
    }

    private String fields() {
        StringBuilder lines = new StringBuilder();
        for (int i = random.nextInt(3); i > 0; i--) {
            lines.append(field("X" + text("abcXYZ019-_.!", 18), text("abc ,;:\"\t\u00ff", 30)));
        }
        return lines.toString();
    }

    private String field(String name, String value) {
        return pick(name, name.toLowerCase(Locale.ROOT)) + ":" + pick(" ", "", "\t ") + value + pick("", "", " ")
                + "\r\n";
    }

    private String sized() {
        String body = data();
        return field("Content-Length", pick("", "0") + body.length()) + "\r\n" + body;
    }

    private String chunked() {
        StringBuilder wire = new StringBuilder(field("Transfer-Encoding", pick("chunked", "Chunked")) + "\r\n");
        for (int i = random.nextInt(4); i > 0; i--) {
            String chunk = data() + "x";
            wire.append(pick("%x", "%X", "%04x").formatted(chunk.length()));
            wire.append(pick("", "", ";a", ";a=b", ";a=\"b;\\\"\"")).append("\r\n" + chunk + "\r\n");
        }
        return wire + "0\r\n" + fields() + "\r\n";
    }

    private String data() {
        return pick(text("ab0\r\n\0\u00ff", 40), "0\r\n\r\n", Served.get("/inside"));
    }

    /** Inserts, replaces or removes a few bytes, most often next to the end of a line. */
    String damage(String wire) {
        StringBuilder damaged = new StringBuilder(wire);
        for (int i = random.nextInt(1, 3); i > 0; i--) {
            int at = random.nextInt(damaged.length());
            int lineEnd = damaged.indexOf("\r\n", at);
            if (lineEnd > 0 && random.nextBoolean()) {
                at = lineEnd + random.nextInt(-1, 3);
            }
            String any = String.valueOf((char) random.nextInt(256));
            damaged.replace(at, at + random.nextInt(3), pick(pick(DAMAGE), pick(DAMAGE), any, ""));
        }
        return damaged.toString();
    }

    /** Rising indexes at which reads end. */
    int[] cuts(String wire) {
        int gap = random.nextInt(1, 60);
        return IntStream.range(1, wire.length())
                .filter(_ -> random.nextInt(gap) == 0)
                .toArray();
    }

    private String text(String alphabet, int maxLength) {
        StringBuilder text = new StringBuilder();
        for (int i = random.nextInt(maxLength); i > 0; i--) {
            text.append(alphabet.charAt(random.nextInt(alphabet.length())));
        }
        return text.toString();
    }

    private String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
