package io.gyre.examples.proxy;

import java.time.Duration;
import java.util.random.RandomGenerator;

/**
 * What the client and the server will do with one request, drawn from the seed.
 *
 * @param upload the request's body, or a tunnel's bytes
 * @param download the response's body
 * @param delay how long the server thinks
 */
record Plan(
        int id,
        String method,
        Payload upload,
        Payload download,
        Answer answer,
        Use use,
        boolean asksFirst,
        boolean hints,
        boolean closes,
        Duration delay) {
    /** What the server does. */
    enum Answer {
        AFTER_READING,
        ECHO,
        ACCEPT_EARLY,
        REFUSE_EARLY,
        THROW,
        TUNNEL
    }

    /** What the client's user does. */
    enum Use {
        FETCH,
        READ,
        DISCARD,
        CANCEL
    }

    /** Past every water mark, and the socket buffers of most seeds. */
    private static final int LARGE = 400_000;

    /** A server reads and drops this much of a body that it does not want, and keeps the connection. */
    private static final int DISCARDABLE = 200_000;

    static Plan draw(int id, RandomGenerator random) {
        Answer answer = random.nextInt(3) == 0 ? Answer.AFTER_READING : pick(random, Answer.values());
        String method = switch (answer) {
            case TUNNEL -> "GET";
            case ECHO, ACCEPT_EARLY -> pick(random, "PUT", "POST");
            default -> pick(random, "GET", "HEAD", "PUT", "POST", "POST");
        };
        boolean isRead = answer != Answer.REFUSE_EARLY && answer != Answer.THROW;
        boolean hasBody = method.startsWith("P") || answer == Answer.TUNNEL;
        Payload upload = hasBody
                ? Payload.draw(2 * id, random, isRead ? LARGE : DISCARDABLE, answer != Answer.TUNNEL)
                : Payload.NONE;
        Payload download = switch (answer) {
            case ECHO, TUNNEL -> upload;
            case AFTER_READING, REFUSE_EARLY -> Payload.draw(2 * id + 1, random, LARGE, true);
            case ACCEPT_EARLY, THROW -> Payload.NONE;
        };
        return new Plan(
                id,
                method,
                upload,
                download,
                answer,
                pick(random, Use.FETCH, Use.FETCH, Use.READ, Use.READ, Use.READ, Use.DISCARD, Use.CANCEL),
                answer != Answer.TUNNEL && random.nextInt(5) == 0,
                random.nextInt(5) == 0,
                random.nextInt(8) == 0,
                Duration.ofMillis(random.nextBoolean() ? 0 : random.nextInt(500)));
    }

    @SafeVarargs
    private static <T> T pick(RandomGenerator random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    int status() {
        return switch (answer) {
            case AFTER_READING, ECHO -> 200;
            case ACCEPT_EARLY -> 202;
            case REFUSE_EARLY -> 413;
            case THROW -> 500;
            case TUNNEL -> 101;
        };
    }

    /** Whether only a fault of the network or of a host can keep the call from going as planned. */
    boolean isSound() {
        return use != Use.CANCEL && !upload.breaks() && !download.breaks();
    }
}
