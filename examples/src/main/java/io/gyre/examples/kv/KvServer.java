package io.gyre.examples.kv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.gyre.buffer.Buffer;
import io.gyre.buffer.Bytes;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.gyre.examples.common.Service;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A key-value store in memory, for Redis's clients: PING, ECHO, SET, GET, DEL and INCR. Pipelining needs no code. The
 * replies to one read leave in one send, and a client that does not take them is not read from.
 */
public final class KvServer implements Handler<Value, Value> {
    private static final Value PONG = new Value.Status("PONG");

    private final Map<Bytes, Bytes> store = new ConcurrentHashMap<>();

    public static void main(String[] args) throws IOException, InterruptedException {
        Service.parse(args, 6380).run("kv", new KvServer()::serve);
    }

    Channel<Value> serve(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(ValueDecoder.SERVER).handle(this);
    }

    @Override
    public void onMessage(Channel<Value> channel, Value request) throws ProtocolException {
        List<Bytes> words = new ArrayList<>();
        if (request instanceof Value.Array(List<Value> items)) {
            for (Value item : items) {
                if (!(item instanceof Value.Bulk(Bytes word))) {
                    throw new ProtocolException("a request must be an array of bulks");
                }
                words.add(word);
            }
        }
        if (!words.isEmpty()) {
            channel.write(execute(words.getFirst().toString(ISO_8859_1), words.subList(1, words.size())));
        }
    }

    @Override
    public void onError(Channel<Value> channel, Throwable error) {
        channel.write(new Value.Failure("ERR Protocol error: " + error.getMessage()));
        var _ = channel.close(error);
    }

    private Value execute(String command, List<Bytes> args) {
        int count = args.size();
        return switch (command.toUpperCase(Locale.ROOT)) {
            case "PING" -> count == 0 ? PONG : count == 1 ? new Value.Bulk(args.getFirst()) : misused(command);
            case "ECHO" -> count == 1 ? new Value.Bulk(args.getFirst()) : misused(command);
            case "SET" -> count == 2 ? set(args.getFirst(), args.getLast()) : misused(command);
            case "GET" -> count == 1 ? get(args.getFirst()) : misused(command);
            case "DEL" -> count > 0 ? delete(args) : misused(command);
            case "INCR" -> count == 1 ? increment(args.getFirst()) : misused(command);
            default -> new Value.Failure("ERR unknown command '%.64s'".formatted(command));
        };
    }

    private static Value misused(String command) {
        return new Value.Failure("ERR wrong number of arguments for '" + command + "' command");
    }

    private Value set(Bytes key, Bytes value) {
        store.put(key, value);
        return new Value.Status("OK");
    }

    private Value get(Bytes key) {
        Bytes value = store.get(key);
        return value == null ? new Value.Nil() : new Value.Bulk(value);
    }

    private Value delete(List<Bytes> keys) {
        int deleted = 0;
        for (Bytes key : keys) {
            deleted += store.remove(key) == null ? 0 : 1;
        }
        return new Value.Int(deleted);
    }

    private Value increment(Bytes key) {
        try {
            return new Value.Int(number(store.compute(
                    key, (_, old) -> Bytes.of(Long.toString(old == null ? 1 : Math.incrementExact(number(old)))))));
        } catch (NumberFormatException | ArithmeticException e) {
            return new Value.Failure("ERR value is not an integer or out of range");
        }
    }

    private static long number(Bytes text) {
        return Long.parseLong(text.toString(ISO_8859_1));
    }
}
