package io.gyre.sim;

import java.net.SocketOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** One socket's options, by name. It has those that Linux has for its kind, with Linux's defaults. */
final class Options {
    static final Set<String> UNIX_LISTENER = Set.of("SO_RCVBUF");
    static final Set<String> UNIX_STREAM = names("SO_RCVBUF SO_SNDBUF SO_LINGER");

    private static final String IP = "SO_RCVBUF SO_REUSEADDR SO_REUSEPORT";
    private static final String TCP = IP + " TCP_QUICKACK TCP_KEEPIDLE TCP_KEEPINTERVAL TCP_KEEPCOUNT TCP_USER_TIMEOUT";

    static final Set<String> TCP_LISTENER = names(TCP + " TCP_FASTOPEN");
    static final Set<String> TCP_STREAM =
            names(TCP + " SO_SNDBUF SO_LINGER SO_KEEPALIVE TCP_NODELAY IP_TOS TCP_FASTOPEN_CONNECT TCP_NOTSENT_LOWAT");
    static final Set<String> UDP = names(
            IP + " SO_SNDBUF SO_BROADCAST IP_TOS IP_MULTICAST_IF IP_MULTICAST_TTL IP_MULTICAST_LOOP UDP_GSO UDP_GRO");

    private static final Map<String, Object> DEFAULTS = Map.of(
            "SO_LINGER", -1,
            "TCP_KEEPIDLE", 7200,
            "TCP_KEEPINTERVAL", 75,
            "TCP_KEEPCOUNT", 9,
            "IP_MULTICAST_TTL", 1,
            "IP_MULTICAST_LOOP", true);

    private final Set<String> supported;
    private final Map<String, Object> values = new HashMap<>();

    Options(Set<String> supported, Faults faults) {
        this(supported, faults.receiveBuffer, faults.sendBuffer);
    }

    Options(Set<String> supported, int receiveBuffer, int sendBuffer) {
        this.supported = supported;
        values.put("SO_RCVBUF", receiveBuffer);
        values.put("SO_SNDBUF", sendBuffer);
    }

    private static Set<String> names(String list) {
        return Set.of(list.split(" "));
    }

    <T> void set(SocketOption<T> option, T value) {
        String name = check(option);
        if (value instanceof Integer number && !name.equals("SO_LINGER")) {
            int most = name.startsWith("IP_") ? 255 : Integer.MAX_VALUE;
            int least = name.startsWith("TCP_KEEP") ? 1 : 0;
            if (number < least || number > most) {
                throw new IllegalArgumentException(name + " must be " + least + " to " + most + ", not " + number);
            }
        }
        values.put(name, option.type().cast(value));
    }

    @SuppressWarnings("NullAway") // As in the JDK, IP_MULTICAST_IF is null until it is set.
    <T> T get(SocketOption<T> option) {
        String name = check(option);
        Class<T> type = option.type();
        if (type == Boolean.class) {
            return type.cast(isOn(name));
        }
        return type.cast(type == Integer.class ? (Object) number(name) : values.get(name));
    }

    private String check(SocketOption<?> option) {
        if (!supported.contains(option.name())) {
            throw new UnsupportedOperationException(
                    "this socket of the simulated transport has no option " + option.name());
        }
        return option.name();
    }

    /** Takes over a listener's options, as an accepted socket does. */
    void inherit(Options listener) {
        values.putAll(listener.values);
    }

    boolean isOn(String name) {
        return (Boolean) values.getOrDefault(name, DEFAULTS.getOrDefault(name, false));
    }

    int number(String name) {
        return (Integer) values.getOrDefault(name, DEFAULTS.getOrDefault(name, 0));
    }
}
