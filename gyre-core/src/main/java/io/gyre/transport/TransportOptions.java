package io.gyre.transport;

import java.net.SocketOption;

/** Socket options that the JDK has no constant for. Any thread may use them. */
public final class TransportOptions {
    /** How many milliseconds sent data may go unacknowledged before the connection fails. Linux's native transports. */
    public static final SocketOption<Integer> TCP_USER_TIMEOUT = new NamedOption<>("TCP_USER_TIMEOUT", Integer.class);

    private TransportOptions() {}

    private record NamedOption<T>(String name, Class<T> type) implements SocketOption<T> {
        @Override
        public String toString() {
            return name;
        }
    }
}
