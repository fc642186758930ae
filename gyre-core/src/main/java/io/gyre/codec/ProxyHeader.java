package io.gyre.codec;

import io.gyre.buffer.Bytes;
import java.net.SocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a load balancer said of a connection. The addresses are null if it made the connection for itself, as for a
 * health check, or does not know them; the channel's own then apply. Immutable, so any thread may use it.
 *
 * @param version 1 or 2
 * @param source the client's address
 * @param destination the address that the client connected to
 * @param fields version 2's type-length-value fields, in order and without padding
 */
public record ProxyHeader(
        int version,
        @Nullable SocketAddress source,
        @Nullable SocketAddress destination,
        List<Field> fields) {

    /**
     * One extension of a header. Any thread may use it.
     *
     * @param type from 0 to 255: for example, 1 is the ALPN protocol, 2 the host name and 5 a unique id
     * @param value its content
     */
    public record Field(int type, Bytes value) {}

    /** Copies the list. */
    public ProxyHeader {
        fields = List.copyOf(fields);
    }

    /** {@return the value of the first field of a type, or null} */
    public @Nullable Bytes field(int type) {
        for (Field field : fields) {
            if (field.type() == type) {
                return field.value();
            }
        }
        return null;
    }
}
