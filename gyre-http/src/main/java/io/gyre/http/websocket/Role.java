package io.gyre.http.websocket;

/** Which end of a connection this is. A client masks its frames, and a server does not. */
enum Role {
    SERVER,
    CLIENT
}
