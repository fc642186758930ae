package io.gyre.examples.blobs;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Pipeline;
import io.gyre.examples.common.Service;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps blobs in memory, each under its SHA-256. {@link Message} has the wire format. */
public final class BlobServer {
    /** Stores the payload. The reply has its key. */
    static final int PUT = 'P';

    /** Asks for the blob whose key is the payload. */
    static final int GET = 'G';

    static final int OK = '+';
    static final int ERROR = '-';

    /** About what an entry costs beside its blob, so that tiny blobs fill the store too. */
    private static final int ENTRY_BYTES = 160;

    private final Map<Bytes, Bytes> blobs = new ConcurrentHashMap<>();
    private long freeBytes = 64 << 20;

    public static void main(String[] args) throws IOException, InterruptedException {
        Service.parse(args, 7070).run("blobs", new BlobServer()::serve);
    }

    Channel<Message> serve(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(Message.CODEC).handle((channel, request) -> channel.write(answer(request)));
    }

    private Message answer(Message request) throws NoSuchAlgorithmException {
        return switch (request.kind()) {
            case PUT -> put(request.payload());
            case GET -> get(request.payload());
            default -> error("no request has the kind " + request.kind());
        };
    }

    private Message put(Bytes blob) throws NoSuchAlgorithmException {
        var sha256 = MessageDigest.getInstance("SHA-256");
        blob.digest(0, blob.size(), sha256);
        Bytes key = Bytes.copyOf(sha256.digest());
        Bytes stored = blobs.computeIfAbsent(key, _ -> reserve(blob.size() + ENTRY_BYTES) ? blob : null);
        return stored == null ? error("the store is full") : new Message(OK, key);
    }

    private synchronized boolean reserve(long bytes) {
        if (bytes > freeBytes) {
            return false;
        }
        freeBytes -= bytes;
        return true;
    }

    private Message get(Bytes key) {
        Bytes blob = blobs.get(key);
        return blob == null ? error("no blob has that key") : new Message(OK, blob);
    }

    private static Message error(String text) {
        return new Message(ERROR, Bytes.of(text));
    }
}
