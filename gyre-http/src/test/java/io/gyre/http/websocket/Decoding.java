package io.gyre.http.websocket;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.buffer.MalformedTextException;
import io.gyre.channel.Limits;
import io.gyre.loop.EventLoopGroup;
import java.io.IOException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** Runs a decoder by itself over some input. */
record Decoding(Role role, DeflateTerms deflate, WebSocketSettings settings) {
    static final Decoding SERVER = new Decoding(Role.SERVER, null, WebSocketSettings.DEFAULT);
    static final Decoding CLIENT = new Decoding(Role.CLIENT, null, WebSocketSettings.DEFAULT);

    record Ping(Bytes payload) {}

    record Pong(Bytes payload) {}

    /** The messages, pings, pongs and close status in their order, and the refusal that ended them, if any. */
    record Outcome(List<Object> events, Exception error) {
        List<Object> clean() {
            assertThat(error).isNull();
            return events;
        }

        Class<?> errorType() {
            return error == null ? null : error.getClass();
        }
    }

    /** Runs each test on a loop, which is where the inflater and the masks come from. */
    static final class OnLoop implements InvocationInterceptor {
        @Override
        public void interceptTestMethod(
                Invocation<Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
                throws Throwable {
            try (var group =
                    EventLoopGroup.builder().threads(1).watchdog(Duration.ZERO).build()) {
                Throwable failure = group.submit(() -> run(invocation)).sync();
                if (failure != null) {
                    throw failure;
                }
            }
        }

        private static Throwable run(Invocation<Void> invocation) {
            try {
                invocation.proceed();
                return null;
            } catch (Throwable failure) {
                return failure;
            }
        }
    }

    Decoding compressed(boolean peerKeepsContext) {
        return new Decoding(role, new DeflateTerms(15, peerKeepsContext), settings);
    }

    Decoding limitedTo(int bytes) {
        return new Decoding(role, deflate, settings.withMaxMessageBytes(bytes));
    }

    /** Decodes the input whole, a byte at a time, and cut in two at every byte. All must agree. */
    Outcome everyWay(Bytes input) {
        Outcome whole = read(input);
        assertSame(whole, input, IntStream.range(0, input.size()).toArray());
        for (int cut = 1; cut < input.size(); cut++) {
            assertSame(whole, input, cut);
        }
        return whole;
    }

    void assertSame(Outcome whole, Bytes input, int... cuts) {
        Outcome pieces = read(input, cuts);
        if (!whole.events.equals(pieces.events) || whole.errorType() != pieces.errorType()) {
            throw new AssertionError(whole + " in one read, but " + pieces + " when cut at " + Arrays.toString(cuts));
        }
    }

    Outcome read(Bytes input, int... cuts) {
        List<Object> events = new ArrayList<>();
        var decoder = new MessageDecoder(new Recorder(events), role, deflate, settings);
        Buffer in = new Buffer();
        try {
            for (int i = 0, from = 0; i <= cuts.length; i++) {
                int to = i < cuts.length ? cuts[i] : input.size();
                drain(decoder, in.write(input.slice(from, to - from)), events);
                from = to;
            }
            return new Outcome(events, null);
        } catch (IOException | MalformedTextException error) {
            return new Outcome(events, error);
        }
    }

    private static void drain(MessageDecoder decoder, Buffer in, List<Object> events) throws IOException {
        int before;
        do {
            before = in.size();
            Message message = decoder.decode(in, Limits.DEFAULT);
            if (message != null) {
                events.add(message);
            }
        } while (in.size() < before && !in.isEmpty());
    }

    private record Recorder(List<Object> events) implements MessageDecoder.Listener {
        @Override
        public Buffer newBuffer() {
            return new Buffer();
        }

        @Override
        public void onPing(Bytes payload) {
            events.add(new Ping(payload));
        }

        @Override
        public void onPong(Bytes payload) {
            events.add(new Pong(payload));
        }

        @Override
        public void onPeerClose(CloseStatus status) {
            events.add(status);
        }

        @Override
        public void onPartialMessage() {}

        @Override
        public void onInflated(int bytes) {}

        @Override
        public void onBadInput(Exception error) {
            // Every refusal must fit in a close frame.
            assertThat(CloseStatus.forBadInput(error).reason()).isNotEmpty();
        }
    }
}
