package io.gyre.netty;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Network;
import io.gyre.driver.Socket;
import io.gyre.driver.StreamSocket;
import io.netty.channel.ChannelException;
import java.io.IOException;
import java.net.SocketOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A channel's socket and its options. A new channel has no socket, since only its loop says which transport it needs,
 * so options wait here until there is one. Netty lets any thread use options: the lock keeps those calls, which touch
 * no state of the driver's, from meeting a descriptor that has been closed and reused.
 */
final class SocketHolder {
    private final Map<SocketOption<?>, Object> chosen = new LinkedHashMap<>(4);
    private @Nullable Socket<?> socket;
    private volatile boolean open = true;

    boolean isOpen() {
        return open;
    }

    /** Has a network adopt the socket, which was accepted and has never had a loop. */
    synchronized void moveTo(Network network) {
        socket = network.adopt((StreamSocket) socket());
    }

    /** For the channel's loop, once the channel has been registered. */
    Socket<?> socket() {
        return requireNonNull(socket, "the channel has no socket yet");
    }

    /** Takes the socket, and applies the waiting options. Returns the refusals of those that its transport lacks. */
    synchronized List<UnsupportedOperationException> fill(Socket<?> opened) throws IOException {
        socket = opened;
        List<UnsupportedOperationException> refusals = new ArrayList<>();
        for (SocketOption<?> option : List.copyOf(chosen.keySet())) {
            try {
                apply(opened, option, requireNonNull(chosen.get(option)));
            } catch (UnsupportedOperationException e) {
                chosen.remove(option);
                refusals.add(e);
            }
        }
        return refusals;
    }

    private static <T> void apply(Socket<?> socket, SocketOption<T> option, Object value) throws IOException {
        socket.setOption(option, option.type().cast(value));
    }

    /** Returns false if the transport lacks the option. */
    synchronized boolean set(SocketOption<?> option, Object value) {
        Object checked = option.type().cast(requireNonNull(value, option.name()));
        try {
            if (socket != null && open) {
                apply(socket, option, checked);
            }
        } catch (UnsupportedOperationException e) {
            return false;
        } catch (IOException e) {
            throw new ChannelException(e);
        }
        chosen.put(option, checked);
        return true;
    }

    /** The socket's value. With no socket to ask, it is the one that was set, or null. */
    synchronized <T> @Nullable T get(SocketOption<T> option) {
        if (socket == null || !open) {
            return option.type().cast(chosen.get(option));
        }
        try {
            return socket.getOption(option);
        } catch (UnsupportedOperationException e) {
            return null;
        } catch (IOException e) {
            throw new ChannelException(e);
        }
    }

    synchronized void close() {
        open = false;
        if (socket != null) {
            socket.close();
        }
    }
}
