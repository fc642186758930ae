package io.gyre.contract;

import io.gyre.buffer.Buffer;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.StageContext;

/** Inverts every bit in both directions, so that bytes which missed it show. */
final class FlipBits implements ByteFilter {
    static byte[] flip(byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        return bytes;
    }

    @Override
    public void onMessage(StageContext<Buffer, Buffer> context, Buffer in) {
        context.deliver(new Buffer().write(flip(in.readBytes().toByteArray())));
    }

    @Override
    public void onWrite(StageContext<Buffer, Buffer> context, Buffer out) {
        context.write(new Buffer().write(flip(out.readBytes().toByteArray())));
    }
}
