package io.gyre.channel;

import org.jspecify.annotations.Nullable;

/**
 * A channel's attributes, as an immutable list in which null is the empty one. A channel has a few at most, and a map
 * would add a hundred bytes to every TLS connection.
 */
record Attributes(
        AttributeKey<?> key, Object value, @Nullable Attributes rest) {
    static @Nullable Object find(@Nullable Attributes all, AttributeKey<?> key) {
        for (Attributes entry = all; entry != null; entry = entry.rest) {
            if (entry.key == key) {
                return entry.value;
            }
        }
        return null;
    }

    /** Returns the list with that value for the key, or without the key if the value is null. */
    static @Nullable Attributes with(@Nullable Attributes all, AttributeKey<?> key, @Nullable Object value) {
        Attributes result = value == null ? null : new Attributes(key, value, null);
        for (Attributes entry = all; entry != null; entry = entry.rest) {
            if (entry.key != key) {
                result = new Attributes(entry.key, entry.value, result);
            }
        }
        return result;
    }
}
