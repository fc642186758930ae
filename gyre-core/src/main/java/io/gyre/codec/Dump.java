package io.gyre.codec;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import java.util.HexFormat;

/** Shows a message in a log, so that nothing in it can start a line, move a cursor or reverse the text around it. */
final class Dump {
    private static final int SHOWN = 4096;
    private static final int ROW = 16;
    private static final HexFormat HEX = HexFormat.of();

    private Dump() {}

    static String of(Object message) {
        return switch (message) {
            case Buffer buffer -> hex(buffer.getBytes(0, Math.min(buffer.size(), SHOWN)), buffer.size());
            case Bytes bytes -> hex(bytes, bytes.size());
            default -> text(String.valueOf(message));
        };
    }

    static String escape(String text) {
        StringBuilder out = new StringBuilder(text.length());
        text.codePoints().forEach(point -> {
            switch (point) {
                case '\n' -> out.append("\\n");
                case '\r' -> out.append("\\r");
                case '\t' -> out.append("\\t");
                case '"', '\\' -> out.append('\\').append((char) point);
                default -> appendVisibly(point, out);
            }
        });
        return out.toString();
    }

    private static void appendVisibly(int point, StringBuilder out) {
        switch (Character.getType(point)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR,
                    Character.SURROGATE -> {
                for (char unit : Character.toChars(point)) {
                    out.append("\\u").append(HEX.toHexDigits(unit));
                }
            }
            default -> out.appendCodePoint(point);
        }
    }

    private static String text(String text) {
        int shown = Math.min(text.length(), SHOWN);
        String quoted = '"' + escape(text.substring(0, shown)) + '"';
        return shown == text.length() ? quoted : quoted + " and " + (text.length() - shown) + " more characters";
    }

    private static String hex(Bytes start, int size) {
        int shown = Math.min(size, SHOWN);
        StringBuilder out = new StringBuilder().append(size).append(size == 1 ? " byte" : " bytes");
        for (int row = 0; row < shown; row += ROW) {
            out.append("\n  ").append(HEX.toHexDigits((short) row)).append(' ');
            for (int at = row; at < row + ROW; at++) {
                out.append(at == row + ROW / 2 ? "  " : " ")
                        .append(at < shown ? HEX.toHexDigits(start.getByte(at)) : "  ");
            }
            out.append("  |");
            for (int at = row; at < Math.min(row + ROW, shown); at++) {
                byte value = start.getByte(at);
                out.append(value >= ' ' && value <= '~' ? (char) value : '.');
            }
            out.append('|');
        }
        return shown == size ? out.toString() : out + "\n  and " + (size - shown) + " more";
    }
}
