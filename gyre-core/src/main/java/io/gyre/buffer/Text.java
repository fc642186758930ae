package io.gyre.buffer;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

/** Strict conversion between text and bytes: what a charset cannot carry is an error, never a substitute. */
final class Text {
    private Text() {}

    static String decode(byte[] bytes, int length, Charset charset) {
        // String's constructor is several times faster than a decoder, and marks each fault with U+FFFD.
        String text = new String(bytes, 0, length, charset);
        return text.indexOf('\uFFFD') < 0 ? text : decodeStrictly(ByteBuffer.wrap(bytes, 0, length), charset);
    }

    private static String decodeStrictly(ByteBuffer bytes, Charset charset) {
        try {
            return charset.newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            throw new MalformedTextException("the bytes at offset " + bytes.position() + " are not valid " + charset, e);
        }
    }

    static byte[] encode(String text, Charset charset) {
        CharBuffer chars = CharBuffer.wrap(text);
        try {
            ByteBuffer encoded = charset.newEncoder().encode(chars);
            byte[] bytes = new byte[encoded.remaining()];
            encoded.get(bytes);
            return bytes;
        } catch (CharacterCodingException e) {
            throw new MalformedTextException(charset + " cannot encode the character at index " + chars.position(), e);
        }
    }
}
