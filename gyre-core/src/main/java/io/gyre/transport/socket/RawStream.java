package io.gyre.transport.socket;

import io.gyre.driver.StreamSocket;
import java.io.IOException;
import java.net.SocketAddress;

/** A driver's connection, which another driver can take the {@link RawSocket} from. */
public interface RawStream extends OnRawSocket<StreamSocket.Listener>, StreamSocket {
    @Override
    default void bind(SocketAddress local) throws IOException {
        raw().bind(local);
    }

    @Override
    default boolean canSplice() {
        return raw().canSplice();
    }
}
