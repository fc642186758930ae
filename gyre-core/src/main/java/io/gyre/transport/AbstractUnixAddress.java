package io.gyre.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gyre.buffer.Bytes;
import java.net.SocketAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A Unix domain address in Linux's abstract namespace. It has no file, so it vanishes with its listener, also after a
 * crash; and no permissions, so any process in the same network namespace may connect. The JDK has no such address, so
 * NIO refuses it. Any thread may use it.
 */
public final class AbstractUnixAddress extends SocketAddress {
    private static final long serialVersionUID = 1;

    /** What fits {@code sun_path} behind the zero that marks the namespace. */
    private static final int LONGEST_NAME = 107;

    /** Without that zero. */
    private final byte[] name;

    private AbstractUnixAddress(byte[] name) {
        this.name = name;
    }

    /** {@return the address of a name in UTF-8} Leave out the {@code @} or the zero that other programs put first. */
    public static AbstractUnixAddress of(String name) {
        return of(Bytes.of(name));
    }

    /**
     * {@return the address of a name of any bytes}
     *
     * @throws IllegalArgumentException if there are more than 107
     */
    public static AbstractUnixAddress of(Bytes name) {
        if (name.size() > LONGEST_NAME) {
            throw new IllegalArgumentException(
                    "an abstract address may have " + LONGEST_NAME + " bytes, not " + name.size());
        }
        return new AbstractUnixAddress(name.toByteArray());
    }

    /** {@return the name} */
    public Bytes name() {
        return Bytes.copyOf(name);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof AbstractUnixAddress address && Arrays.equals(name, address.name);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(name);
    }

    /** The name behind an {@code @}. A peer chooses its own, so control characters are shown as {@code ?}. */
    @Override
    public String toString() {
        return "@" + new String(name, UTF_8).replaceAll("\\p{Cc}", "?");
    }
}
