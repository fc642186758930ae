package io.gyre.channel;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.loop.internal.LoopCore;

/** Makes messages safe to keep, which those that refer to pooled memory are not. Any thread may call it. */
final class Messages {
    /** The size of a message of an unknown type, where nothing better is known. */
    static final int GUESSED_BYTES = 256;

    /** What it costs to keep a message, so that empty ones are limited too. */
    private static final int OVERHEAD_BYTES = 32;

    private Messages() {}

    /** About how much memory a message takes while it waits. */
    static long estimate(Object message, int ifUnknown) {
        return OVERHEAD_BYTES + sizeOf(message, ifUnknown);
    }

    /** About how many bytes a message comes to, if its type tells. */
    static long sizeOf(Object message, long ifUnknown) {
        return switch (message) {
            case Buffer bytes -> Node.BUFFERS.chain(bytes).size;
            case Bytes bytes -> bytes.size();
            case CharSequence text -> text.length();
            case byte[] bytes -> bytes.length;
            case Signal _, FileTransfer _ -> 0;
            case Sized sized -> Math.clamp(sized.estimatedBytes(), 0, Integer.MAX_VALUE);
            default -> ifUnknown;
        };
    }

    /** Returns a message in a form that can wait, or change threads. A Buffer is emptied into one on the heap. */
    static Object keep(Object message) {
        keepLentFrameIn(message);
        return message instanceof Buffer bytes ? new Buffer().write(bytes) : message;
    }

    /**
     * If the running callback was lent a frame, a message of an unknown type may have it inside. So the frame becomes a
     * buffer on the heap. A Buffer itself is left to the caller, who can copy it.
     */
    static void keepLentFrameIn(Object message) {
        if (message instanceof Buffer || message instanceof Bytes || message instanceof String) {
            return;
        }
        LoopCore core = LoopCore.current();
        if (core != null && core.subject() instanceof PipelineRunner running) {
            running.lease().keepLentFrame();
        }
    }
}
