package io.gyre.tls.internal;

import io.gyre.buffer.internal.Pinning;

/** How the stage tells the memory guard of what it has charged through {@link Loops#charge}. */
public interface HoldsNativeMemory extends Pinning {}
