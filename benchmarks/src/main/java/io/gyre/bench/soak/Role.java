package io.gyre.bench.soak;

/** What a client does, again and again, each time on a new connection. */
enum Role {
    STEADY(77, "stayed for the whole run"),
    CHURN(10, "came, were served and left"),
    SECURE(1, "were served over TLS"),
    TRICKLE(2, "sent a byte at a time"),
    SLOW(1, "stopped reading, then caught up"),
    RESET(4, "reset in mid-frame"),
    STALL(2, "never read, and were cut off"),
    OVERSIZE(1, "began an oversized frame, and were cut off"),
    HANDSHAKE(2, "never finished a TLS handshake, and were cut off");

    /** The fewest clients among which every role is played. */
    static final int CAST = 100;

    final String story;
    private final int percent;

    Role(int percent, String story) {
        this.percent = percent;
        this.story = story;
    }

    static Role of(int client) {
        int place = client % CAST;
        for (Role role : values()) {
            place -= role.percent;
            if (place < 0) {
                return role;
            }
        }
        throw new AssertionError("the roles add up to less than " + CAST);
    }

    boolean waitsForTimeout() {
        return this == STALL || this == HANDSHAKE;
    }
}
