package io.gyre.channel;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.loop.internal.LoopCore;

/** Makes messages safe to keep, which those that refer to pooled memory are not. Any thread may call it. */
final class Messages {
    private Messages() {}

    /** About how many bytes a message comes to, if its type tells. */
    static long sizeOf(Object message, long ifUnknown) {
        return switch (message) {
            case Buffer bytes -> bytes.size();
            case Bytes bytes -> bytes.size();
            case CharSequence text -> text.length();
            case byte[] bytes -> bytes.length;
            case Signal _, FileTransfer _ -> 0;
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
