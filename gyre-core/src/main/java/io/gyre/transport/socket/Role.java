package io.gyre.transport.socket;

/** What a socket is for. */
public enum Role {
    STREAM,
    LISTENING,
    PACKET
}
