package io.gyre.examples.kv;

import static io.gyre.examples.common.Servers.HOST;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.buffer.Bytes;
import io.gyre.examples.common.Servers;
import io.gyre.examples.common.Tools;
import io.gyre.loop.EventLoopGroup;
import io.gyre.sim.Harness;
import java.util.List;
import org.junit.jupiter.api.Test;

class KvServerTest {
    private static List<String> tool(String name, int port) {
        return List.of(name, "-h", HOST, "-p", Integer.toString(port));
    }

    @Test
    void servesRedisCli() throws Exception {
        try (var group = EventLoopGroup.of(2)) {
            List<String> cli = tool("redis-cli", Servers.start(group, new KvServer()::serve));
            assertThat(Tools.run(cli, "ping")).isEqualTo("PONG\n");
            assertThat(Tools.run(cli, "set", "key", "two\r\nlines")).isEqualTo("OK\n");
            assertThat(Tools.run(cli, "get", "key")).isEqualTo("two\r\nlines\n");
            assertThat(Tools.run(cli, "incr", "key")).startsWith("ERR value is not an integer");
            assertThat(Tools.run(cli, "-r", "3", "incr", "count")).isEqualTo("1\n2\n3\n");
            assertThat(Tools.run(cli, "del", "key", "count", "absent")).isEqualTo("2\n");
            assertThat(Tools.run(cli, "--no-raw", "get", "key")).isEqualTo("(nil)\n");
        }
    }

    @Test
    void losesNoIncrementOfPipelinedRedisBenchmark() throws Exception {
        try (var group = EventLoopGroup.of(2)) {
            int port = Servers.start(group, new KvServer()::serve);
            String tests = "ping_inline,ping_mbulk,set,get,incr";
            assertThat(Tools.run(
                            tool("redis-benchmark", port), "-t", tests, "-n", "3200", "-c", "8", "-P", "16", "--csv"))
                    .contains("\"PING_INLINE\"", "\"PING_MBULK\"", "\"SET\"", "\"GET\"", "\"INCR\"");
            assertThat(Tools.run(tool("redis-cli", port), "get", "counter:__rand_int__"))
                    .isEqualTo("3200\n");
        }
    }

    /** Checks the replies to some input, whether it comes at once or a byte at a time. */
    private static void expect(String input, String replies) {
        Bytes bytes = Bytes.of(input);
        for (int step : new int[] {bytes.size(), 1}) {
            try (var harness = Harness.ofBytes(new KvServer()::serve)) {
                harness.channel().setLimits(harness.channel().limits().withMaxFrameBytes(100));
                for (int at = 0; at < bytes.size() && !harness.isOutputEnded(); at += step) {
                    harness.feed(bytes.slice(at, step));
                }
                if (!harness.isOutputEnded()) {
                    harness.endInput();
                }
                assertThat(harness.output().toString(UTF_8)).matches(replies);
            }
        }
    }

    @Test
    void takesInlineCommandsAndArraysInAnySplit() {
        expect(
                "set a \"é b\"\n\r\n*2\r\n$3\r\nGET\r\n$1\r\na\r\n*0\r\n  ECHO  ''\r\nPING\r\n",
                "\\+OK\r\n\\$4\r\né b\r\n\\$0\r\n\r\n\\+PONG\r\n");
    }

    @Test
    void aCommandThatFailsLeavesTheConnectionOpen() {
        expect("GET\nPING\n", "-ERR wrong number of arguments for 'GET' command\r\n\\+PONG\r\n");
        expect("*1\r\n$6\r\nx\r\n+OK\r\n", "-ERR unknown command 'x  \\+OK'\r\n");
        expect(
                "SET n 9223372036854775807\nINCR n\nGET n\n",
                "\\+OK\r\n-ERR value is not .*\r\n\\$19\r\n9223372036854775807\r\n");
    }

    @Test
    void badInputGetsAnErrorThatNamesItAfterTheEarlierReplies() {
        String error = "\\+PONG\r\n-ERR Protocol error: .*%s.*\r\n";
        expect("PING\n*x\r\nPING\n", error.formatted("not a number"));
        expect("PING\n*1\r\n$-2\r\nPING\n", error.formatted("cannot be -2"));
        expect("PING\n*1\r\n$1\r\nab\r\nPING\n", error.formatted("longer than its header"));
        expect("PING\n*1\r\n:1\r\nPING\n", error.formatted("array of bulks"));
        expect("PING\n*1\r\n\nPING\n", error.formatted("the byte 10"));
        expect("PING\nSET a \"b\nPING\n", error.formatted("unbalanced quotes"));
        expect("PING\n*2\r\n$3\r\nGET\r\n", error.formatted("middle of a message"));
        expect("PING\n*1\r\n$9223372036854775807\r\n", error.formatted("maxFrameBytes"));
        expect("PING\n*99\r\n" + "$1\r\na\r\n".repeat(20), error.formatted("maxFrameBytes"));
        expect("PING\n" + "x".repeat(101), error.formatted("maxFrameBytes"));
    }
}
