package io.gyre.transport.kqueue;

import static io.gyre.transport.posix.Platform.DARWIN;

import io.gyre.transport.posix.Abi;
import io.gyre.transport.posix.StructField;
import java.nio.ByteBuffer;

/** Darwin's {@code struct kevent} and its constants, whichever system this runs on. */
final class Kevent {
    static final int BYTES = Abi.SIZEOF_KEVENT.valueOn(DARWIN);

    static final int READ = Abi.EVFILT_READ.valueOn(DARWIN);
    static final int WRITE = Abi.EVFILT_WRITE.valueOn(DARWIN);
    static final int USER = Abi.EVFILT_USER.valueOn(DARWIN);

    static final int ADD = Abi.EV_ADD.valueOn(DARWIN);
    static final int DELETE = Abi.EV_DELETE.valueOn(DARWIN);
    static final int CLEAR = Abi.EV_CLEAR.valueOn(DARWIN);
    static final int RECEIPT = Abi.EV_RECEIPT.valueOn(DARWIN);
    static final int OOBAND = Abi.EV_OOBAND.valueOn(DARWIN);
    static final int ERROR = Abi.EV_ERROR.valueOn(DARWIN);
    static final int EOF = Abi.EV_EOF.valueOn(DARWIN);
    static final int NOTE_TRIGGER = Abi.NOTE_TRIGGER.valueOn(DARWIN);

    static final int IDENT = StructField.KEVENT_IDENT.offsetOn(DARWIN);
    static final int FILTER = StructField.KEVENT_FILTER.offsetOn(DARWIN);
    static final int FLAGS = StructField.KEVENT_FLAGS.offsetOn(DARWIN);
    static final int FFLAGS = StructField.KEVENT_FFLAGS.offsetOn(DARWIN);
    static final int DATA = StructField.KEVENT_DATA.offsetOn(DARWIN);
    static final int UDATA = StructField.KEVENT_UDATA.offsetOn(DARWIN);

    private Kevent() {}

    /** Writes every member, in memory of native order. */
    static void write(ByteBuffer memory, int at, int ident, int filter, int flags, int fflags, long udata) {
        memory.putLong(at + IDENT, ident)
                .putShort(at + FILTER, (short) filter)
                .putShort(at + FLAGS, (short) flags)
                .putInt(at + FFLAGS, fflags)
                .putLong(at + DATA, 0)
                .putLong(at + UDATA, udata);
    }

    static int flags(ByteBuffer memory, int at) {
        return Short.toUnsignedInt(memory.getShort(at + FLAGS));
    }
}
