package io.gyre.http;

import io.gyre.buffer.Buffer;

/** What a server writes to its channel. It encodes itself, straight into the connection's memory. */
interface Output {
    void writeTo(Buffer out);
}
