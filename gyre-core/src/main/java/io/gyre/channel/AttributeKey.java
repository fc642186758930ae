package io.gyre.channel;

import static java.util.Objects.requireNonNull;

/**
 * Names a typed value on a channel. Keys are equal only to themselves, so keep one in a constant. Any thread may use
 * it.
 *
 * @param <T> the value
 */
@SuppressWarnings("UnusedTypeParameter") // It types the channel's get and set.
public final class AttributeKey<T> {
    private final String name;

    /** Creates a key. The name is only for people. */
    public AttributeKey(String name) {
        this.name = requireNonNull(name, "name");
    }

    @Override
    public String toString() {
        return name;
    }
}
