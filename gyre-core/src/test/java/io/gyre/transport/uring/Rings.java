package io.gyre.transport.uring;

import io.gyre.transport.Transport;

/** The sizes that most tests run at. */
enum Rings {
    STANDARD,
    TINY;

    Transport transport() {
        return this == TINY ? TestRings.tiny() : TestRings.standard();
    }
}
