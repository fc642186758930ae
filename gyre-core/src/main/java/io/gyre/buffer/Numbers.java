package io.gyre.buffer;

/** Numbers that have no fixed Java type on the wire: those of any width, varints and decimals. */
final class Numbers {
    private static final int LONGEST_VARINT = 10;

    private Numbers() {}

    static int requireWidth(int width) {
        if (width < 1 || width > Long.BYTES) {
            throw new IllegalArgumentException("a number has 1 to 8 bytes, not " + width);
        }
        return width;
    }

    /** Cutting a length short in silence would corrupt every message behind it. */
    static long requireFits(long value, int width) {
        if (requireWidth(width) < Long.BYTES && value >>> (width * Byte.SIZE) != 0) {
            throw new IllegalArgumentException(value + " does not fit an unsigned " + width + "-byte number");
        }
        return value;
    }

    /** Reverses the order of a value's low bytes. */
    static long reverse(long value, int width) {
        return Long.reverseBytes(value) >>> (Long.SIZE - width * Byte.SIZE);
    }

    static long unsigned(ByteSequence bytes, int index, int width) {
        bytes.checkRange(index, width);
        long value = 0;
        for (int i = 0; i < width; i++) {
            value = value << Byte.SIZE | (bytes.getByte(index + i) & 0xff);
        }
        return value;
    }

    static int varintWidth(ByteSequence bytes, int index) {
        bytes.checkRange(index, 0);
        int available = bytes.size() - index;
        for (int width = 1; width <= available; width++) {
            int next = bytes.getByte(index + width - 1) & 0xff;
            // Nine bytes carry 63 bits, which leaves one bit for the tenth.
            if (width == LONGEST_VARINT && next > 1) {
                throw new NumberFormatException("the varint at index " + index + " has more than 64 bits");
            }
            if (next < 0x80) {
                return width;
            }
        }
        return -1;
    }

    static long varint(ByteSequence bytes, int index) {
        int width = varintWidth(bytes, index);
        if (width < 0) {
            throw new IndexOutOfBoundsException("the varint at index " + index + " is not complete");
        }
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (bytes.getByte(index + i) & 0x7fL) << (7 * i);
        }
        return value;
    }

    static long decimal(ByteSequence bytes, int index, int length) {
        boolean negative = length > 0 && bytes.getByte(index) == '-';
        int firstDigit = negative ? index + 1 : index;
        if (firstDigit == index + length) {
            throw new NumberFormatException("the decimal number at index " + index + " has no digits");
        }
        try {
            // The sum is kept negative, because Long.MIN_VALUE has no positive twin.
            long value = 0;
            for (int at = firstDigit; at < index + length; at++) {
                value = Math.subtractExact(Math.multiplyExact(value, 10), digit(bytes.getByte(at), at));
            }
            return negative ? value : Math.negateExact(value);
        } catch (ArithmeticException e) {
            throw new NumberFormatException("the decimal number at index " + index + " is too large for a long");
        }
    }

    private static int digit(byte value, int index) {
        if (value < '0' || value > '9') {
            throw new NumberFormatException(
                    "the byte 0x%02x at index %s is not a decimal digit".formatted(value, index));
        }
        return value - '0';
    }

    static void writeDecimal(long value, Buffer out) {
        if (value < 0) {
            out.writeByte('-');
        }
        writeDigits(value, out);
    }

    private static void writeDigits(long value, Buffer out) {
        if (value / 10 != 0) {
            writeDigits(value / 10, out);
        }
        out.writeByte('0' + Math.abs((int) (value % 10)));
    }
}
