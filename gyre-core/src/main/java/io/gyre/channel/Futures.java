package io.gyre.channel;

/** What users wait for on one connection. Made at the first wait, as most connections never have one. */
final class Futures {
    final Waiters writable = new Waiters();
    final Waiters outputShut = new Waiters();
    final Waiters closed = new Waiters();
}
