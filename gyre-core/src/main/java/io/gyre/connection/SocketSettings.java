package io.gyre.connection;

import static java.util.Objects.requireNonNull;

import io.gyre.driver.Network;
import io.gyre.driver.Socket;
import io.gyre.transport.AbstractUnixAddress;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** The options that a bootstrap gives its sockets. Immutable. */
public final class SocketSettings {
    public static final SocketSettings NONE = new SocketSettings(List.of());

    private record Setting<T>(SocketOption<T> option, T value) {
        void applyTo(Socket<?> socket) throws IOException {
            socket.setOption(option, value);
        }
    }

    private final List<Setting<?>> settings;

    private SocketSettings(List<Setting<?>> settings) {
        this.settings = settings;
    }

    public <T> SocketSettings with(SocketOption<T> option, T value) {
        List<Setting<?>> more = new ArrayList<>(settings);
        more.add(new Setting<>(requireNonNull(option, "option"), requireNonNull(value, "value")));
        return new SocketSettings(more);
    }

    boolean isEmpty() {
        return settings.isEmpty();
    }

    public void applyTo(Socket<?> socket) throws IOException {
        for (Setting<?> setting : settings) {
            setting.applyTo(socket);
        }
    }

    /** For a connection. Gyre batches writes itself, so the kernel's own delay is off unless asked for. */
    public void applyToStream(Socket<?> socket, ProtocolFamily family) throws IOException {
        if (family != StandardProtocolFamily.UNIX) {
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
        }
        applyTo(socket);
    }

    /** The family of a socket that is to bind or connect to a resolved address. */
    public static ProtocolFamily familyOf(SocketAddress address) {
        // A switch on types would have the JVM generate a class before the first bind.
        if (address instanceof InetSocketAddress inet) {
            return inet.getAddress() instanceof Inet4Address
                    ? StandardProtocolFamily.INET
                    : StandardProtocolFamily.INET6;
        }
        if (address instanceof UnixDomainSocketAddress || address instanceof AbstractUnixAddress) {
            return StandardProtocolFamily.UNIX;
        }
        throw new IllegalArgumentException("not an IP or Unix domain address: " + address);
    }

    /** The address that stands for every address of this host. */
    public static InetSocketAddress everyAddress(Network network, int port) {
        String any = network.widestFamily() == StandardProtocolFamily.INET6 ? "::" : "0.0.0.0";
        return new InetSocketAddress(InetAddress.ofLiteral(any), port);
    }
}
