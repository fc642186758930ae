package io.gyre.channel;

import io.gyre.buffer.Bytes;

/** A message that an encoder has already turned into bytes. It is only ever written straight to that encoder's node. */
record Encoded(Encoder<?> encoder, Bytes bytes) {}
