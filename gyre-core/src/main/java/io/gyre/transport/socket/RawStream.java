package io.gyre.transport.socket;

/** A driver's stream that can give up the socket under it, for another driver to adopt. */
public interface RawStream {
    RawSocket raw();
}
