package io.gyre.examples.kv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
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

    default void encode(Buffer out) {
        switch (this) {
            case Status(String text) -> line(out, '+', text);
            case Failure(String text) -> line(out, '-', text);
            case Int(long value) -> line(out, ':', Long.toString(value));
            case Nil() -> line(out, '$', "-1");
            case Bulk(Bytes bytes) -> {
                line(out, '$', Integer.toString(bytes.size()));
                out.write(bytes).writeByte('\r').writeByte('\n');
            }
            case Array(List<Value> items) -> {
                line(out, '*', Integer.toString(items.size()));
                items.forEach(item -> item.encode(out));
            }
        }
    }

    // An error may quote the request, whose line breaks would otherwise start a reply of their own.
    private static void line(Buffer out, char type, String text) {
        out.writeByte(type).write(text.replace('\r', ' ').replace('\n', ' ').getBytes(ISO_8859_1));
        out.writeByte('\r').writeByte('\n');
    }
}
