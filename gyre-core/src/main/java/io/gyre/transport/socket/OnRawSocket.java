package io.gyre.transport.socket;

import io.gyre.driver.Socket;
import java.io.IOException;
import java.net.SocketAddress;
import java.net.SocketOption;
import org.jspecify.annotations.Nullable;

/**
 * The calls that every driver's socket leaves to its {@link RawSocket}, as they need no loop.
 *
 * @param <L> who gets its events
 */
public interface OnRawSocket<L extends Socket.Listener> extends Socket<L> {
    /** Another driver may wrap this anew, if the socket has never had a loop. */
    RawSocket raw();

    @Override
    default <T> void setOption(SocketOption<T> option, T value) throws IOException {
        raw().setOption(option, value);
    }

    @Override
    default <T> T getOption(SocketOption<T> option) throws IOException {
        return raw().getOption(option);
    }

    @Override
    default @Nullable SocketAddress localAddress() throws IOException {
        return raw().localAddress();
    }

    @Override
    default int share() throws IOException {
        return raw().share();
    }
}
