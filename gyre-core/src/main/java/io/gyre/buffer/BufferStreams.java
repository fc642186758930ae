package io.gyre.buffer;

import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;

/** A buffer's two ends as streams. */
final class BufferStreams {
    private BufferStreams() {}

    static final class In extends InputStream {
        private final Buffer buffer;

        In(Buffer buffer) {
            this.buffer = buffer;
        }

        @Override
        public int read() {
            return buffer.isEmpty() ? -1 : buffer.readByte() & 0xff;
        }

        @Override
        public int read(byte[] target, int offset, int length) {
            Objects.checkFromIndexSize(offset, length, target.length);
            int count = Math.min(length, buffer.size());
            buffer.read(target, offset, count);
            return count == 0 && length > 0 ? -1 : count;
        }

        @Override
        public int available() {
            return buffer.size();
        }
    }

    static final class Out extends OutputStream {
        private final Buffer buffer;

        Out(Buffer buffer) {
            this.buffer = buffer;
        }

        @Override
        public void write(int value) {
            buffer.writeByte(value);
        }

        @Override
        public void write(byte[] source, int offset, int length) {
            buffer.write(source, offset, length);
        }
    }
}
