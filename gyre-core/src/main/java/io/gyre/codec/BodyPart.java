package io.gyre.codec;

import io.gyre.buffer.Bytes;

/**
 * A piece of a message that may be too large to hold: one {@link Header}, any number of {@link Chunk}s, then one {@link
 * End}. See {@link Codecs#bodies}. Any thread may use it, if the header's type allows that.
 *
 * @param <H> the header
 */
public sealed interface BodyPart<H> {
    /**
     * A body begins.
     *
     * @param <H> the header
     * @param value what the header's codec decoded
     * @param length how many bytes the chunks will have together
     */
    record Header<H>(H value, long length) implements BodyPart<H> {}

    /**
     * More of the body.
     *
     * @param <H> the header
     * @param bytes from 1 byte to 64 KiB
     */
    record Chunk<H>(Bytes bytes) implements BodyPart<H> {}

    /**
     * The whole body has arrived. One that is cut short has an error in place of this.
     *
     * @param <H> the header
     */
    record End<H>() implements BodyPart<H> {}
}
