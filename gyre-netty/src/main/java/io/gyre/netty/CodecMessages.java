package io.gyre.netty;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufHolder;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.DecoderResult;
import io.netty.handler.codec.DecoderResultProvider;
import io.netty.util.ReferenceCountUtil;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes messages between Netty's codecs, which count references, and Gyre's users, who do not. */
final class CodecMessages {
    /** MQTT's messages have this method without the interface that declares it. */
    private static final ClassValue<Optional<Method>> DECODER_RESULT = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            return Arrays.stream(type.getMethods())
                    .filter(method -> method.getName().equals("decoderResult")
                            && method.getReturnType() == DecoderResult.class
                            && method.getParameterCount() == 0
                            && method.trySetAccessible())
                    .findAny();
        }
    };

    private CodecMessages() {}

    /** Why a decoder found this message bad, or null. Many report that in a message, and drop all later input. */
    static @Nullable Throwable failureOf(Object message) throws ReflectiveOperationException {
        if (message instanceof DecoderResultProvider provider) {
            return provider.decoderResult().cause();
        }
        Optional<Method> method = DECODER_RESULT.get(message.getClass());
        return method.isPresent() && method.get().invoke(message) instanceof DecoderResult result
                ? result.cause()
                : null;
    }

    /** How many bytes of content a message has, as far as its type tells. */
    static int sizeOf(Object message) {
        return switch (message) {
            case ByteBuf bytes -> bytes.readableBytes();
            case ByteBufHolder holder -> holder.content().readableBytes();
            case CharSequence text -> text.length();
            case byte[] bytes -> bytes.length;
            default -> 0;
        };
    }

    /** Takes over a decoded message, and returns it as this type, in a form that needs no release. */
    static <T> T forUser(Object message, Class<T> type) {
        Object kept = switch (message) {
            case ByteBuf bytes when type == Buffer.class -> moveTo(new Buffer(), bytes);
            case ByteBuf bytes
            when type == Bytes.class -> moveTo(new Buffer(), bytes).readBytes();
            case ByteBuf bytes when bytes.isDirect() && bytes.capacity() > 0 -> moveToHeap(bytes);
            case ByteBufHolder holder
            when holder.content().isDirect() && holder.content().capacity() > 0 ->
                holder.replace(moveToHeap(holder.content()));
            default -> message;
        };
        if (!type.isInstance(kept)) {
            throw new ClassCastException("Netty's handlers decoded a "
                    + message.getClass().getName() + ", and the stage was made for " + type.getName());
        }
        return type.cast(kept);
    }

    /** Returns what an encoder may read to its end and release, without changing the user's message. */
    static Object forEncoder(Object message) {
        return switch (message) {
            case Buffer bytes -> take(bytes, bytes.size());
            case Bytes bytes -> Unpooled.wrappedBuffer(bytes.toByteArray());
            case ByteBuf bytes -> bytes.retain().duplicate();
            case ByteBufHolder holder -> {
                ByteBufHolder duplicate = holder.retain().duplicate();
                // A subclass that inherits duplicate() gets an object of its superclass, which its encoder would miss.
                yield holder.getClass().isInstance(duplicate) ? duplicate : holder;
            }
            default -> ReferenceCountUtil.retain(message);
        };
    }

    static ByteBuf take(Buffer from, int count) {
        ByteBuf to = CodecAllocator.INSTANCE.heapBuffer(count);
        from.read(to.array(), to.arrayOffset(), count);
        return to.writerIndex(count);
    }

    /** Copies the readable bytes and releases the source. Its indexes stay, since a user's message may share it. */
    static Buffer moveTo(Buffer to, ByteBuf from) {
        try {
            for (ByteBuffer part : from.nioBuffers()) {
                to.write(part);
            }
            return to;
        } finally {
            from.release();
        }
    }

    private static ByteBuf moveToHeap(ByteBuf direct) {
        try {
            return Unpooled.wrappedBuffer(ByteBufUtil.getBytes(direct));
        } finally {
            direct.release();
        }
    }
}
