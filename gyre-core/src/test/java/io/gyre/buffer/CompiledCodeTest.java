package io.gyre.buffer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.transport.ChildJvm;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.IntConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The other tests run without the optimising compiler. This one has it compile the code that reads a word at a time,
 * for inputs that are nearly always a word long, and now and then passes a shorter one. JDK 25.0.3 has miscompiled such
 * code, so that it read a word from an array that it had just found too short.
 */
class CompiledCodeTest {
    private static final int CALLS = 400_000;
    private static final int SHORT_EVERY = 8_000;

    enum Operation {
        WRITE_UTF_8,
        WRITE_LATIN_1,
        SEARCH,
        READ_INT,
        MASK
    }

    @ParameterizedTest
    @EnumSource
    void aRareShortInputGivesTheRightResult(Operation operation) throws Exception {
        // With -Xbatch, each compilation happens at the same call in every run. The collector affects what is inlined,
        // and with these calls the fault shows under G1.
        String printed = ChildJvm.run(
                List.of(),
                Child.class,
                "-XX:TieredStopAtLevel=4",
                "-Xbatch",
                "-XX:-UseSerialGC",
                "-XX:+UseG1GC",
                "-Doperation=" + operation);
        assertThat(printed).endsWith("made " + CALLS + " calls");
    }

    static final class Child {
        private static final String[] TEXTS = {"a whole!", "short!"};
        private static final Bytes[] VALUES = {Bytes.of(TEXTS[0]), Bytes.of(TEXTS[1])};
        private static final Bytes[] NUMBERS = {Bytes.of("1234"), Bytes.of("12")};
        private static final Buffer BUFFER = new Buffer();

        private Child() {}

        public static void main(String[] args) {
            IntConsumer call = switch (Operation.valueOf(System.getProperty("operation"))) {
                case WRITE_UTF_8 -> input -> write(TEXTS[input], UTF_8);
                case WRITE_LATIN_1 -> input -> write(TEXTS[input], ISO_8859_1);
                case SEARCH -> input -> search(VALUES[input]);
                case READ_INT -> input -> readInt(NUMBERS[input]);
                case MASK -> input -> mask(VALUES[input]);
            };
            int made = 0;
            while (made < CALLS) {
                call.accept(++made % SHORT_EVERY == 0 ? 1 : 0);
            }
            System.out.print("made " + made + " calls");
        }

        private static void write(String text, Charset charset) {
            BUFFER.writeString(text, charset);
            require(BUFFER.size() == text.length());
            BUFFER.clear();
        }

        private static void search(Bytes value) {
            require(value.indexOf((byte) '!', 0) == value.size() - 1);
            require(BUFFER.write(value).indexOf((byte) '!', 0) == value.size() - 1);
            BUFFER.clear();
        }

        private static void readInt(Bytes value) {
            BUFFER.write(value).write(value);
            require(BUFFER.readInt() >>> 16 == ('1' << 8 | '2'));
            BUFFER.clear();
        }

        private static void mask(Bytes value) {
            BUFFER.write(value).mask(0, value.size(), 0x01010101);
            require(BUFFER.getByte(value.size() - 1) == ('!' ^ 1));
            BUFFER.clear();
        }

        private static void require(boolean right) {
            if (!right) {
                throw new AssertionError("a wrong result");
            }
        }
    }
}
