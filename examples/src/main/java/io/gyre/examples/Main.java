package io.gyre.examples;

import io.gyre.examples.alarms.AlarmServer;
import io.gyre.examples.blobs.BlobServer;
import io.gyre.examples.chat.ChatServer;
import io.gyre.examples.common.Service;
import io.gyre.examples.files.FileServer;
import io.gyre.examples.http.HttpServer;
import io.gyre.examples.kv.KvServer;
import io.gyre.examples.proxy.ReverseProxy;
import io.gyre.examples.replay.Replay;
import io.gyre.examples.restart.RestartServer;
import io.gyre.examples.socks.SocksServer;
import io.gyre.examples.tls.TlsEchoServer;
import io.gyre.examples.websocket.WebChat;
import java.io.IOException;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;

/** Lists the examples, or runs the one that is named. */
public final class Main {
    private static final int FAILED = 1;
    private static final int MISUSED = 2;

    private static final List<Example> EXAMPLES = List.of(
            new Example("alarms", Service.ARGUMENTS, "answers each request after a delay", AlarmServer::main),
            new Example("blobs", Service.ARGUMENTS, "stores blobs over a binary protocol", BlobServer::main),
            new Example("chat", Service.ARGUMENTS, "serves a chat room of lines", ChatServer::main),
            new Example("files", Service.ARGUMENTS, "serves the files of the current directory", FileServer::main),
            new Example(
                    "http",
                    "[--port P] [--seconds S]",
                    "serves HTTP/1.1 and HTTP/2 with Netty's codecs",
                    HttpServer::main),
            new Example("kv", Service.ARGUMENTS, "serves a key-value store to Redis's clients", KvServer::main),
            new Example("proxy", ReverseProxy.ARGUMENTS, "forwards HTTP to a backend", ReverseProxy::main),
            new Example("replay", "[--seed N]", "finds and replays a double payment in the simulator", Replay::main),
            new Example("restart", Service.ARGUMENTS, "takes its port over from its last run", RestartServer::main),
            new Example("socks", Service.ARGUMENTS, "serves as a SOCKS5 proxy", SocksServer::main),
            new Example(
                    "tls",
                    Service.ARGUMENTS,
                    "echoes lines over TLS with a self-signed certificate",
                    TlsEchoServer::main),
            new Example("websocket", Service.ARGUMENTS, "serves a chat room to browsers", WebChat::main));

    /** An example's {@code main}. It throws {@link IllegalArgumentException} for arguments that it cannot use. */
    private interface Program {
        void main(String[] args) throws Exception;
    }

    private record Example(String name, String arguments, String summary, Program program) {
        String usage() {
            return (name + " " + arguments).strip();
        }
    }

    private Main() {}

    public static void main(String[] args) throws Exception {
        int status = run(args);
        if (status != 0) {
            System.exit(status);
        }
    }

    static int run(String... args) throws Exception {
        if (args.length == 0 || isHelp(args[0])) {
            list(System.out);
            return 0;
        }
        for (Example example : EXAMPLES) {
            if (example.name.equals(args[0])) {
                return run(example, Arrays.copyOfRange(args, 1, args.length));
            }
        }
        System.err.println("gyre example: there is no example named " + args[0]);
        list(System.err);
        return MISUSED;
    }

    private static int run(Example example, String[] args) throws Exception {
        String usage = "Usage: gyre example " + example.usage();
        if (args.length == 1 && isHelp(args[0])) {
            System.out.println(usage + "\n  " + example.summary);
            return 0;
        }
        try {
            example.program.main(args);
            return 0;
        } catch (IllegalArgumentException e) {
            System.err.println("gyre example " + example.name + ": " + e.getMessage() + "\n" + usage);
            return MISUSED;
        } catch (IOException e) {
            System.err.println("gyre example " + example.name + ": " + e.getMessage());
            return FAILED;
        }
    }

    private static boolean isHelp(String argument) {
        return argument.equals("--help") || argument.equals("-h");
    }

    private static void list(PrintStream out) {
        int width = EXAMPLES.stream()
                .mapToInt(example -> example.usage().length())
                .max()
                .orElseThrow();
        out.println("Usage: gyre example NAME [ARGS]\n");
        for (Example example : EXAMPLES) {
            out.printf("  %-" + width + "s  %s%n", example.usage(), example.summary);
        }
    }
}
