package io.gyre.http;

/** The header fields that the protocol itself acts on, as bits. A head notes them as it is parsed, to spare searches. */
final class Field {
    static final int HOST = 1;
    static final int DATE = 1 << 1;
    static final int EXPECT = 1 << 2;
    static final int UPGRADE = 1 << 3;
    static final int CONNECTION = 1 << 4;
    static final int CONTENT_LENGTH = 1 << 5;
    static final int TRANSFER_ENCODING = 1 << 6;

    static final int FRAMING = CONTENT_LENGTH | TRANSFER_ENCODING;
    static final int ALL = (1 << 7) - 1;

    private Field() {}

    /** The bit for a valid name, or 0 if it is any other field's. */
    static int of(byte[] bytes, int from, int to) {
        return switch (to - from) {
            case 4 -> bitIf(bytes, from, "host", HOST) | bitIf(bytes, from, "date", DATE);
            case 6 -> bitIf(bytes, from, "expect", EXPECT);
            case 7 -> bitIf(bytes, from, "upgrade", UPGRADE);
            case 10 -> bitIf(bytes, from, "connection", CONNECTION);
            case 14 -> bitIf(bytes, from, "content-length", CONTENT_LENGTH);
            case 17 -> bitIf(bytes, from, "transfer-encoding", TRANSFER_ENCODING);
            default -> 0;
        };
    }

    private static int bitIf(byte[] bytes, int from, String name, int bit) {
        for (int i = 0; i < name.length(); i++) {
            // Among a token's characters, this maps only the capitals onto the small letters.
            if ((bytes[from + i] | 0x20) != name.charAt(i)) {
                return 0;
            }
        }
        return bit;
    }
}
