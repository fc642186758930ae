package io.gyre.buffer;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

/** Strict conversion between text and bytes: what a charset cannot carry is an error, never a substitute. */
final class Text {
    private Text() {}

    static String decode(byte[] bytes, int length, Charset charset) {
        ByteBuffer in = ByteBuffer.wrap(bytes, 0, length);
        try {
            return charset.newDecoder().decode(in).toString();
        } catch (CharacterCodingException e) {
            throw new MalformedTextException("the bytes at offset " + in.position() + " are not valid " + charset, e);
        }
    }

    static byte[] encode(String text, Charset charset) {
        CharBuffer chars = CharBuffer.wrap(text.toCharArray());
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
