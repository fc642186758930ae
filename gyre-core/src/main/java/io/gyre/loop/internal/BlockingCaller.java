package io.gyre.loop.internal;

import io.gyre.loop.LoopFuture;

/**
 * Something that a loop {@linkplain LoopCore#working works on}, and that wants to know when it starts a blocking call.
 */
public interface BlockingCaller {
    void blockingCallStarted(LoopFuture<?> call);
}
