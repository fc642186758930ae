package io.gyre.examples.blobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gyre.buffer.Bytes;
import io.gyre.client.Client;
import io.gyre.client.ClientException;
import io.gyre.loop.EventLoopGroup;
import io.gyre.loop.LoopFuture;
import java.net.SocketAddress;
import java.util.List;

/** Keeps each blob on two {@link BlobServer}s, and shows how futures compose. Any thread may use it. */
final class MirroredClient implements AutoCloseable {
    /** A server answered with an error. */
    static final class RefusedException extends RuntimeException {
        private static final long serialVersionUID = 1;

        RefusedException(String reason) {
            super(reason);
        }
    }

    private final EventLoopGroup group;
    private final Client<Message, Message> primary;
    private final Client<Message, Message> mirror;

    MirroredClient(EventLoopGroup group, SocketAddress primaryAddress, SocketAddress mirrorAddress) {
        this.group = group;
        primary = connect(group, primaryAddress);
        mirror = connect(group, mirrorAddress);
    }

    private static Client<Message, Message> connect(EventLoopGroup group, SocketAddress address) {
        return Client.builder(group, pipeline -> pipeline.add(Message.CODEC)).build(address);
    }

    /** Returns the blob's key, once both servers have it. */
    LoopFuture<Bytes> put(Bytes blob) {
        var keys = List.of(call(primary, BlobServer.PUT, blob), call(mirror, BlobServer.PUT, blob));
        return group.next().<Bytes>allOf(keys).map(List::getFirst);
    }

    /** Asks the mirror if the primary has lost the blob or cannot be reached. */
    LoopFuture<Bytes> get(Bytes key) {
        return call(primary, BlobServer.GET, key)
                .recoverWith(ClientException.class, _ -> call(mirror, BlobServer.GET, key))
                .recoverWith(
                        RefusedException.class,
                        _ -> call(mirror, BlobServer.GET, key).flatMap(this::restore));
    }

    /** Gives a blob back to the primary. The caller gets the blob even if that fails. */
    private LoopFuture<Bytes> restore(Bytes blob) {
        return call(primary, BlobServer.PUT, blob).map(_ -> blob).recover(Exception.class, _ -> blob);
    }

    private static LoopFuture<Bytes> call(Client<Message, Message> server, int kind, Bytes payload) {
        return server.call(new Message(kind, payload)).map(reply -> {
            if (reply.kind() != BlobServer.OK) {
                throw new RefusedException(reply.payload().toString(UTF_8));
            }
            return reply.payload();
        });
    }

    @Override
    public void close() {
        primary.close();
        mirror.close();
    }
}
