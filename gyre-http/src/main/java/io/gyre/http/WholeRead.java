package io.gyre.http;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.LimitExceededException;
import io.gyre.loop.LoopFuture;
import io.gyre.loop.Promise;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a body into one value. Memory grows with the bytes that come, and never by a length that was only declared.
 */
final class WholeRead {
    private final Promise<Bytes> whole;
    private final BodyReader reader;
    private final String limitName;
    private final int limit;
    private final Buffer gathered = new Buffer();

    private WholeRead(Promise<Bytes> whole, BodyReader reader, String limitName, int limit) {
        this.whole = whole;
        this.reader = reader;
        this.limitName = limitName;
        this.limit = limit;
    }

    static LoopFuture<Bytes> start(Body body, String limitName, int limit) {
        Promise<Bytes> whole = body.loop().newPromise();
        if (body.length() > limit) {
            // The body stays unopened, so a client that waits for 100 Continue never sends it.
            var error = new LimitExceededException("the length of a body", body.length(), limitName, limit);
            body.discard(error);
            whole.fail(error);
            return whole;
        }
        WholeRead read = new WholeRead(whole, body.reader(), limitName, limit);
        body.keepsAllThatIsRead();
        whole.addListener(done -> {
            Throwable cause = done.cause();
            if (cause != null) {
                body.discard(cause);
            }
        });
        read.proceed(read.reader.read());
        return whole;
    }

    private void proceed(LoopFuture<@Nullable Bytes> read) {
        for (; read.isDone(); read = reader.read()) {
            if (!take(read)) {
                return;
            }
        }
        read.addListener(this::proceed);
    }

    /** Returns whether to read on. */
    private boolean take(LoopFuture<@Nullable Bytes> read) {
        Throwable cause = read.cause();
        if (cause != null) {
            whole.fail(cause);
            return false;
        }
        Bytes piece = read.resultNow();
        if (piece == null) {
            whole.succeed(gathered.readBytes());
        } else if (piece.size() > limit - gathered.size()) {
            long size = (long) gathered.size() + piece.size();
            whole.fail(new LimitExceededException("the length of a body", size, limitName, limit));
        } else {
            gathered.write(piece);
        }
        return !whole.isDone();
    }
}
