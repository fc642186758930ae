package io.gyre.http;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Initializer;
import io.gyre.loop.LoopFuture;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;

/** The kinds of {@link Reply} other than a response. */
final class Replies {
    private Replies() {}

    record Later(LoopFuture<? extends Reply> future) implements Reply {}

    record Staged(CompletionStage<? extends Reply> stage) implements Reply {}

    record Blocking(Callable<? extends Reply> call) implements Reply {}

    record Upgrade(Response head, Initializer<Buffer, Buffer, ?> initializer) implements Reply {}
}
