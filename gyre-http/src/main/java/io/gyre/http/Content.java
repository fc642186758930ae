package io.gyre.http;

import static java.util.Objects.requireNonNull;

import io.gyre.buffer.Bytes;

/**
 * What follows a head whose body is {@linkplain Body#inParts in parts}: any number of {@link Data}, then one {@link
 * End}. Any thread may use it.
 */
public sealed interface Content extends RequestPart, ResponsePart {
    /** The end of a body that has no trailers. */
    End END = new End(Headers.EMPTY);

    /**
     * More of the body, without its framing.
     *
     * @param bytes from 1 byte to 64 KiB when decoded, and any number when written
     */
    record Data(Bytes bytes) implements Content {
        /** Creates the part. */
        public Data {
            requireNonNull(bytes, "bytes");
        }
    }

    /**
     * The body is complete. One that is cut short has an error in place of this.
     *
     * @param trailers the fields behind the body, which only a chunked one can carry
     */
    record End(Headers trailers) implements Content {
        /** Creates the part. */
        public End {
            requireNonNull(trailers, "trailers");
        }
    }
}
