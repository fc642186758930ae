package io.gyre.examples.kv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import java.util.Arrays;
import java.util.List;

/** A value in version 2 of Redis's protocol. A request is an array of bulks, and a reply is any value. */
public sealed interface Value {
    record Status(String text) implements Value {}

    record Failure(String text) implements Value {}

    record Int(long value) implements Value {}

    record Bulk(Bytes bytes) implements Value {}

    record Nil() implements Value {}

    record Array(List<Value> items) implements Value {}

    static Value bulk(String text) {
        return new Bulk(Bytes.of(text));
    }

    static Value command(String... words) {
        return command(Arrays.stream(words).map(Bytes::of).toArray(Bytes[]::new));
    }

    static Value command(Bytes... words) {
        if (words.length == 0) {
            throw new IllegalArgumentException("a call needs a command");
        }
        Value[] items = new Value[words.length];
        Arrays.setAll(items, i -> new Bulk(words[i]));
        return new Array(List.of(items));
    }

    default void encode(Buffer out) {
        switch (this) {
            case Status(String text) -> line(out, '+', text);
            case Failure(String text) -> line(out, '-', text);
            case Int(long value) -> number(out, ':', value);
            case Nil() -> number(out, '$', -1);
            case Bulk(Bytes bytes) -> {
                number(out, '$', bytes.size());
                endLine(out.write(bytes));
            }
            case Array(List<Value> items) -> {
                number(out, '*', items.size());
                items.forEach(item -> item.encode(out));
            }
        }
    }

    // An error may quote the request, whose line breaks would otherwise start a reply of their own.
    private static void line(Buffer out, char type, String text) {
        out.writeByte(type).write(text.replace('\r', ' ').replace('\n', ' ').getBytes(ISO_8859_1));
        endLine(out);
    }

    private static void number(Buffer out, char type, long value) {
        endLine(out.writeByte(type).writeDecimal(value));
    }

    private static void endLine(Buffer out) {
        out.writeShort('\r' << 8 | '\n');
    }
}
