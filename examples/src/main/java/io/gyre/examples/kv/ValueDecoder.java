package io.gyre.examples.kv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Codec;
import io.gyre.channel.Decoder;
import io.gyre.channel.Limits;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes one line or one bulk for each call, and is called again for as long as it takes something. */
final class ValueDecoder implements Decoder<Value> {
    static final Codec<Value, Value> SERVER = Codec.of(() -> new ValueDecoder(true), Value::encode);
    static final Codec<Value, Value> CLIENT = Codec.of(() -> new ValueDecoder(false), Value::encode);

    private static final short CRLF = '\r' << 8 | '\n';
    private static final Pattern WORD = Pattern.compile("(?:\"([^\"\\\\]*)\"|'([^'\\\\]*)'|([^\\s\"']+))(?:\\s+|$)");

    private record OpenArray(List<Value> items, long length) {}

    private final boolean inlineCommands;
    private final ArrayDeque<OpenArray> arrays = new ArrayDeque<>();

    /** The length of the bulk whose header has been read, or -1. */
    private int bulk = -1;

    /** How far the input is known to hold no LF, so that a line that trickles in is searched once. */
    private int searched;

    /** The size of the message so far. The limit is on the whole, so many small parts meet it too. */
    private long size;

    private ValueDecoder(boolean inlineCommands) {
        this.inlineCommands = inlineCommands;
    }

    @Override
    public @Nullable Value decode(Buffer in, Limits limits) throws IOException {
        Value value = bulk >= 0 ? readBulk(in) : readLine(in, limits);
        while (value != null && !arrays.isEmpty()) {
            OpenArray array = arrays.getLast();
            array.items.add(value);
            value = array.items.size() == array.length ? new Value.Array(arrays.removeLast().items) : null;
        }
        if (isBetweenMessages()) {
            size = 0;
        }
        return value;
    }

    @Override
    public @Nullable Value decodeLast(Buffer in, Limits limits) throws EOFException {
        if (!in.isEmpty() || !isBetweenMessages()) {
            throw new EOFException("the input ended in the middle of a message");
        }
        return null;
    }

    private boolean isBetweenMessages() {
        return bulk < 0 && arrays.isEmpty();
    }

    private @Nullable Value readBulk(Buffer in) throws ProtocolException {
        if (in.size() < bulk + 2) {
            return null;
        }
        Bytes bytes = in.readBytes(bulk);
        bulk = -1;
        if (in.readShort() != CRLF) {
            throw new ProtocolException("a bulk is longer than its header says");
        }
        return new Value.Bulk(bytes);
    }

    private @Nullable Value readLine(Buffer in, Limits limits) throws IOException {
        int end = in.indexOf((byte) '\n', searched);
        limits.checkFrame(size + (end < 0 ? in.size() : end + 1));
        searched = end < 0 ? in.size() : 0;
        if (end < 0) {
            return null;
        }
        size += end + 1;
        char type = (char) Byte.toUnsignedInt(in.getByte(0));
        if (inlineCommands && arrays.isEmpty() && type != '*') {
            return inline(in.readString(end + 1, ISO_8859_1).strip());
        }
        // What lies between the type and the line's end, which may be a bare LF.
        int length = end > 0 && in.getByte(end - 1) == '\r' ? end - 2 : end - 1;
        Value value = switch (type) {
            case '+' -> new Value.Status(in.getString(1, length, ISO_8859_1));
            case '-' -> new Value.Failure(in.getString(1, length, ISO_8859_1));
            case ':' -> new Value.Int(number(in, length));
            case '$', '*' -> begin(type, number(in, length), limits);
            default -> throw new ProtocolException("no value starts with the byte " + (int) type);
        };
        in.skip(end + 1);
        return value;
    }

    private @Nullable Value begin(char type, long length, Limits limits) throws IOException {
        if (length < -1) {
            throw new ProtocolException("a length cannot be " + length);
        }
        if (length == -1) {
            return new Value.Nil();
        }
        limits.checkFrame(length);
        if (type == '$') {
            size += length + 2;
            limits.checkFrame(size);
            bulk = (int) length;
        } else if (length == 0) {
            return new Value.Array(List.of());
        } else {
            arrays.add(new OpenArray(new ArrayList<>(), length));
        }
        return null;
    }

    /** A command as a person types it: words, in quotes if they hold spaces. */
    private static Value inline(String line) throws ProtocolException {
        List<Value> words = new ArrayList<>();
        for (Matcher word = WORD.matcher(line); word.regionStart() < line.length(); ) {
            if (!word.lookingAt()) {
                throw new ProtocolException("an inline command has unbalanced quotes, or an escape between them");
            }
            int group = word.start(1) >= 0 ? 1 : word.start(2) >= 0 ? 2 : 3;
            words.add(new Value.Bulk(Bytes.of(word.group(group), ISO_8859_1)));
            word.region(word.end(), line.length());
        }
        return new Value.Array(words);
    }

    private static long number(Buffer line, int length) throws ProtocolException {
        try {
            return line.getDecimal(1, length);
        } catch (NumberFormatException e) {
            throw new ProtocolException("a length or an integer is not a number");
        }
    }
}
