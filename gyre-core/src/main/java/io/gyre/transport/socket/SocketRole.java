package io.gyre.transport.socket;

/** What a socket is for. */
public enum SocketRole {
    STREAM,
    LISTENING,
    PACKET;

    /** A socket that is ready for this role, in words. */
    public String description() {
        return switch (this) {
            case STREAM -> "a connected stream socket";
            case LISTENING -> "a listening stream socket";
            case PACKET -> "a bound UDP socket";
        };
    }
}
