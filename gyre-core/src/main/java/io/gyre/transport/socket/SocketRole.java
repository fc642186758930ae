package io.gyre.transport.socket;

/** What a socket is for. */
public enum SocketRole {
    STREAM,
    LISTENING,
    PACKET
}
