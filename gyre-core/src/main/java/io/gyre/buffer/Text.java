package io.gyre.buffer;

import io.gyre.buffer.internal.Memory;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;

/**
 * Converts between text and bytes with String's own fast methods. Those replace what they cannot convert, which would
 * lose a character, so such input is found and refused.
 */
final class Text {
    /** What UTF-8, Latin-1 and ASCII put in place of a character that they cannot encode. */
    private static final byte REPLACEMENT = '?';

    private Text() {}

    static String decode(byte[] bytes, int offset, int length, Charset charset) {
        String text = new String(bytes, offset, length, charset);
        // Invalid bytes show as the replacement character. The search costs nothing for Latin-1 text, which has none.
        if (text.indexOf('\uFFFD') >= 0) {
            requireValid(ByteBuffer.wrap(bytes, offset, length).slice(), charset);
        }
        return text;
    }

    private static void requireValid(ByteBuffer bytes, Charset charset) {
        try {
            charset.newDecoder().decode(bytes);
        } catch (CharacterCodingException e) {
            throw new MalformedTextException(
                    "the bytes at offset " + bytes.position() + " are not valid " + charset, e);
        }
    }

    static byte[] encode(String text, Charset charset) {
        byte[] bytes = text.getBytes(charset);
        if (mayHaveReplaced(text, charset, bytes)) {
            requireEncodable(CharBuffer.wrap(text), charset);
        }
        return bytes;
    }

    /** For the charsets of protocols, this spares most text the slow check with an encoder. */
    private static boolean mayHaveReplaced(String text, Charset charset, byte[] bytes) {
        if (charset == StandardCharsets.UTF_8) {
            // An unpaired surrogate is the only thing that it cannot encode. The bytes are searched first, because a
            // loop over the characters is slow in any JVM that has ever seen text outside Latin-1.
            return Memory.contains(bytes, REPLACEMENT) && hasSurrogate(text);
        }
        if (charset == StandardCharsets.ISO_8859_1 || charset == StandardCharsets.US_ASCII) {
            return Memory.contains(bytes, REPLACEMENT) && !new String(bytes, charset).equals(text);
        }
        return true;
    }

    private static boolean hasSurrogate(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                return true;
            }
        }
        return false;
    }

    private static void requireEncodable(CharBuffer chars, Charset charset) {
        try {
            charset.newEncoder().encode(chars);
        } catch (CharacterCodingException e) {
            throw new MalformedTextException(charset + " cannot encode the character at index " + chars.position(), e);
        }
    }
}
