package io.gyre.codec;

import static io.gyre.codec.Wires.raw;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.ByteFilter;
import io.gyre.channel.Channel;
import io.gyre.channel.Filter;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.ResourceBundle;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class LoggingTest {
    private final List<String> log = new CopyOnWriteArrayList<>();

    private final System.Logger logger = new System.Logger() {
        @Override
        public String getName() {
            return "wire";
        }

        @Override
        public boolean isLoggable(Level level) {
            return level == Level.INFO;
        }

        @Override
        public void log(Level level, ResourceBundle bundle, String message, Throwable cause) {
            throw new AssertionError("a cause's text would reach the log unescaped");
        }

        @Override
        public void log(Level level, ResourceBundle bundle, String format, Object... values) {
            assertThat(values)
                    .as("values that would make a peer's text a format")
                    .isNull();
            log.add(format);
        }
    };

    private Bytes echo(ByteFilter bytes, Filter<String, String> messages, String request) throws Exception {
        try (var server = new Loopback(pipeline ->
                pipeline.add(bytes).add(Codecs.lines()).add(messages).handle(Channel::write))) {
            return server.exchange(Bytes.of(request));
        }
    }

    @Test
    void showsAConnectionsLifeAndChangesNothing() throws Exception {
        assertThat(echo(Logging.bytes(logger, Level.INFO), Logging.messages(logger, Level.DEBUG), "hi\r\n"))
                .isEqualTo(raw("hi\n"));
        assertThat(log).allMatch(line -> line.contains("127.0.0.1"));
        assertThat(log)
                .satisfiesExactly(
                        line -> assertThat(line).endsWith(" open"),
                        line -> assertThat(line)
                                .contains(" read 4 bytes\n  0000  68 69 0d 0a ")
                                .endsWith("|hi..|"),
                        line -> assertThat(line).contains(" write 3 bytes\n  0000  68 69 0a "),
                        line -> assertThat(line).endsWith(" end of input"),
                        line -> assertThat(line).endsWith(" closed"));
    }

    @Test
    void aPeersTextStaysText() throws Exception {
        String line = "{0} %s \" \\ \r\033[2J\u2028\u202e\u0085é";
        assertThat(echo(Logging.bytes(logger, Level.DEBUG), Logging.messages(logger, Level.INFO), line))
                .isEqualTo(Bytes.of(line + "\n"));
        assertThat(log.get(1)).endsWith(" read \"{0} %s \\\" \\\\ \\r\\u001b[2J\\u2028\\u202e\\u0085é\"");
    }

    @Test
    void bytesAreDumpedSixteenToARow() {
        assertThat(Dump.of(raw("GET / HTTP/1.1\r\n\033\u00ff~"))).isEqualTo("""
                19 bytes
                  0000  47 45 54 20 2f 20 48 54  54 50 2f 31 2e 31 0d 0a  |GET / HTTP/1.1..|
                  0010  1b ff 7e                                          |..~|\
                """);
    }

    @Test
    void aLargeMessageIsCutAndSaysSo() {
        Buffer buffer = new Buffer().write(new byte[5000]);
        assertThat(Dump.of(buffer))
                .startsWith("5000 bytes\n")
                .endsWith("and 904 more")
                .hasLineCount(258);
        assertThat(buffer.size()).isEqualTo(5000);
        assertThat(Dump.of("x".repeat(5000))).endsWith("x\" and 904 more characters");
    }
}
