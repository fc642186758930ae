package io.gyre.http;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The header fields of a message, or its trailers, in order. Immutable, so any thread may use it.
 *
 * <p>Names match in any case. A value has one character for each byte, as in ISO-8859-1, and no blanks at its ends. A
 * name that is not a token, or a value with CR, LF, NUL, any other control character but a tab, or a character above
 * U+00FF, is an {@link IllegalArgumentException}.
 */
public final class Headers {
    /** No fields. */
    public static final Headers EMPTY = new Headers(new byte[Syntax.PADDING], 0, 0, 0, 0);

    private static final Set<String> HOP_BY_HOP = Set.of(
            "connection",
            "keep-alive",
            "proxy-authenticate",
            "proxy-authorization",
            "proxy-connection",
            "te",
            "transfer-encoding",
            "upgrade");

    // The fields are kept as valid lines, as on the wire. So receiving them makes no strings, and sending is one copy.
    private final byte[] bytes;
    private final int from;
    private final int to;

    // The bits of the Fields that occur, and of those that occur more than once.
    private final int present;
    private final int repeated;

    private Headers(byte[] bytes, int from, int to, int present, int repeated) {
        this.bytes = bytes;
        this.from = from;
        this.to = to;
        this.present = present;
        this.repeated = repeated;
    }

    /** {@return the fields with these names and values, which take turns} */
    public static Headers of(String... namesAndValues) {
        if (namesAndValues.length % 2 != 0) {
            throw new IllegalArgumentException("the last header has a name and no value");
        }
        StringBuilder lines = new StringBuilder();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            String name = Syntax.requireToken("a header's name", namesAndValues[i]);
            String value = requireNonNull(namesAndValues[i + 1], name);
            for (int at = 0; at < value.length(); at++) {
                if (!Syntax.isText(value.charAt(at))) {
                    throw Syntax.refused("the value of " + name, value, at);
                }
            }
            lines.append(name).append(": ").append(value.trim()).append("\r\n");
        }
        return ofValidLines(Arrays.copyOf(Syntax.bytes(lines.toString()), lines.length() + Syntax.PADDING));
    }

    private static Headers ofValidLines(byte[] padded) {
        return validPrefix(padded, 0, Integer.MAX_VALUE);
    }

    /** Checks whole lines in a padded array, which the result keeps. */
    static Headers parse(byte[] bytes, int from, int to) throws BadMessageException {
        Headers valid = validPrefix(bytes, from, Integer.MAX_VALUE);
        if (valid.to == to) {
            return from == to ? EMPTY : valid;
        }
        int colon = Syntax.tokenEnd(bytes, valid.to);
        if (Syntax.isBlank(bytes[valid.to])) {
            throw BadMessageException.malformed("a header line starts with a blank, and folding is not allowed");
        }
        throw BadMessageException.malformed(
                colon == valid.to || bytes[colon] != ':'
                        ? "a header's name is not a token followed at once by a colon"
                        : "a header's value has a control character");
    }

    /** The fields from an index of a padded array up to the first line that is not one, or up to a number of them. */
    static Headers validPrefix(byte[] bytes, int from, int maxCount) {
        int present = 0;
        int repeated = 0;
        int line = from;
        for (int count = 0; count < maxCount; count++) {
            // Both scans start at the line, so that the processor can run them side by side.
            int colon = Syntax.tokenEnd(bytes, line);
            int end = Syntax.textEnd(bytes, line);
            if (colon == line || bytes[colon] != ':' || !Syntax.isCrlf(bytes, end)) {
                break;
            }
            int field = Field.of(bytes, line, colon);
            if (field == Field.CONNECTION && !Field.isKeepAlive(bytes, colon + 1, end)) {
                present |= Field.UNUSUAL_CONNECTION;
            }
            repeated |= present & field;
            present |= field;
            line = end + 2;
        }
        return new Headers(bytes, from, line, present, repeated);
    }

    /** The index behind the last line, in the array that was parsed. */
    int end() {
        return to;
    }

    /** {@return the value of the first field with this name, or null} */
    public @Nullable String get(String name) {
        int line = find(name, from);
        return line < 0 ? null : value(line + name.length());
    }

    /** {@return the values of all the fields with this name} */
    public List<String> all(String name) {
        List<String> values = new ArrayList<>();
        for (int line = find(name, from); line >= 0; line = find(name, next(line))) {
            values.add(value(line + name.length()));
        }
        return List.copyOf(values);
    }

    /** {@return whether a field has this name} */
    public boolean contains(String name) {
        return find(name, from) >= 0;
    }

    /**
     * {@return the elements of the comma-separated lists in all the fields with this name} A comma between double
     * quotes separates nothing, and empty elements are left out.
     */
    public List<String> elements(String name) {
        List<String> elements = new ArrayList<>();
        var _ = anyElement(name, (start, end) -> {
            elements.add(Syntax.string(bytes, start, end));
            return false;
        });
        return List.copyOf(elements);
    }

    /** {@return whether a token is among the {@link #elements} of a name, in any case} */
    public boolean hasToken(String name, String token) {
        return anyElement(name, (start, end) -> end - start == token.length() && isAt(start, token));
    }

    /** {@return whether there are no fields} */
    public boolean isEmpty() {
        return from == to;
    }

    /** Passes each field's name, as it was spelled, and its value. */
    public void forEach(BiConsumer<String, String> action) {
        for (int line = from; line < to; line = next(line)) {
            int colon = Syntax.tokenEnd(bytes, line);
            action.accept(Syntax.string(bytes, line, colon), value(colon));
        }
    }

    /** {@return these fields with one in place of all that have its name} */
    public Headers with(String name, String value) {
        return without(name).plus(name, value);
    }

    /** {@return these fields and then one more, even if its name is there already} */
    public Headers plus(String name, String value) {
        return plus(of(name, value));
    }

    /** {@return these fields and then the others} */
    public Headers plus(Headers others) {
        if (isEmpty() || others.isEmpty()) {
            return isEmpty() ? others : this;
        }
        int length = to - from + others.to - others.from;
        byte[] joined = new byte[length + Syntax.PADDING];
        System.arraycopy(bytes, from, joined, 0, to - from);
        System.arraycopy(others.bytes, others.from, joined, to - from, others.to - others.from);
        int nowRepeated = repeated | others.repeated | (present & others.present);
        return new Headers(joined, 0, length, present | others.present, nowRepeated);
    }

    /** {@return these fields without any that has this name} */
    public Headers without(String name) {
        return contains(name) ? dropping(line -> hasName(line, name)) : this;
    }

    /**
     * {@return the fields that a proxy passes on} That leaves out {@code Connection} and those that it names, {@code
     * Keep-Alive}, {@code TE}, {@code Transfer-Encoding}, {@code Upgrade}, {@code Proxy-Connection} and the two for a
     * proxy's authentication.
     */
    public Headers endToEnd() {
        Set<String> dropped = new HashSet<>(HOP_BY_HOP);
        elements("Connection").forEach(name -> dropped.add(name.toLowerCase(Locale.ROOT)));
        return dropping(line -> dropped.contains(
                Syntax.string(bytes, line, Syntax.tokenEnd(bytes, line)).toLowerCase(Locale.ROOT)));
    }

    private Headers dropping(IntPredicate isDropped) {
        byte[] kept = new byte[to - from + Syntax.PADDING];
        int length = 0;
        for (int line = from, end; line < to; line = end) {
            end = next(line);
            if (!isDropped.test(line)) {
                System.arraycopy(bytes, line, kept, length, end - line);
                length += end - line;
            }
        }
        return ofValidLines(kept);
    }

    /** Whether any of these {@link Field}s occurs. */
    boolean has(int fields) {
        return (present & fields) != 0;
    }

    boolean repeats(int fields) {
        return (repeated & fields) != 0;
    }

    /** Whether {@code Connection} has an option, such as "close". */
    boolean hasConnectionOption(String option) {
        return has(Field.UNUSUAL_CONNECTION)
                ? hasToken("Connection", option)
                : has(Field.CONNECTION) && option.equals("keep-alive");
    }

    /** Whether the Host field, which must be there, has only the characters of a host and a port. */
    boolean hasValidHost() {
        int length = "Host".length();
        int line = from;
        while (bytes[line + length] != ':' || Field.of(bytes, line, line + length) != Field.HOST) {
            line = next(line);
        }
        return bytes[skipBlanks(Syntax.authorityEnd(bytes, skipBlanks(line + length + 1)))] == Syntax.CR;
    }

    /** These fields, except for some {@link Field}s. */
    Headers without(int fields) {
        return has(fields)
                ? dropping(line -> (Field.of(bytes, line, Syntax.tokenEnd(bytes, line)) & fields) != 0)
                : this;
    }

    /** How many bytes the lines have. */
    int length() {
        return to - from;
    }

    HeadBuilder addTo(HeadBuilder head) {
        return head.add(bytes, from, to);
    }

    /** The first line with a name, from a given line on, or -1. */
    private int find(String name, int firstLine) {
        for (int line = firstLine; line < to; line = next(line)) {
            if (hasName(line, name)) {
                return line;
            }
        }
        return -1;
    }

    private boolean hasName(int line, String name) {
        int colon = line + name.length();
        return colon < to && bytes[colon] == ':' && isAt(line, name);
    }

    /** Whether a token is at an index, in any case. */
    private boolean isAt(int index, String token) {
        for (int i = 0; i < token.length(); i++) {
            char c = token.charAt(i);
            if (Syntax.toLowerCase(c) != Syntax.toLowerCase(bytes[index + i]) || !Syntax.isToken(c)) {
                return false;
            }
        }
        return true;
    }

    private int next(int line) {
        return Syntax.textEnd(bytes, line) + 2;
    }

    private String value(int colon) {
        int start = skipBlanks(colon + 1);
        return Syntax.string(bytes, start, trimBlanks(start, Syntax.textEnd(bytes, start)));
    }

    private int skipBlanks(int at) {
        while (Syntax.isBlank(bytes[at])) {
            at++;
        }
        return at;
    }

    private int trimBlanks(int start, int end) {
        while (end > start && Syntax.isBlank(bytes[end - 1])) {
            end--;
        }
        return end;
    }

    private interface RangeTest {
        boolean test(int start, int end);
    }

    private boolean anyElement(String name, RangeTest test) {
        for (int line = find(name, from); line >= 0; line = find(name, next(line))) {
            // Each round starts at the colon or the comma before an element.
            for (int at = line + name.length(); bytes[at] != Syntax.CR; ) {
                int start = skipBlanks(at + 1);
                at = elementEnd(start);
                int end = trimBlanks(start, at);
                if (end > start && test.test(start, end)) {
                    return true;
                }
            }
        }
        return false;
    }

    private int elementEnd(int at) {
        for (boolean quoted = false; bytes[at] != Syntax.CR && (quoted || bytes[at] != ','); at++) {
            if (bytes[at] == '"') {
                quoted = !quoted;
            } else if (quoted && bytes[at] == '\\' && bytes[at + 1] != Syntax.CR) {
                at++;
            }
        }
        return at;
    }

    private List<String> normalized() {
        List<String> lines = new ArrayList<>();
        forEach((name, value) -> lines.add(name.toLowerCase(Locale.ROOT) + ":" + value));
        return lines;
    }

    /** Two are equal if they have the same fields in the same order, whatever the case of the names. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Headers headers && normalized().equals(headers.normalized());
    }

    @Override
    public int hashCode() {
        return normalized().hashCode();
    }

    /** {@return the fields on one line, without the values of those that carry credentials} */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "Headers[", "]");
        forEach((name, value) -> text.add(name + ": "
                + switch (name.toLowerCase(Locale.ROOT)) {
                    case "authorization", "proxy-authorization", "cookie", "set-cookie" -> "(hidden)";
                    default -> value;
                }));
        return text.toString();
    }
}
