package io.gyre.examples.alarms;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Service;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Answers the line {@code ID MILLIS} with {@code ID RING} after that many milliseconds, even if it is shutting down.
 */
public final class AlarmServer implements Handler<String, String> {
    /** Asks a client to take its new requests elsewhere. No request has the id 0. */
    static final String GOING_AWAY = "0 GOING AWAY";

    static final String BAD_REQUEST = "0 ERROR a request is an id from 1, a space, and up to 9999 milliseconds";
    static final int MAX_PENDING = 100;
    static final int MAX_MILLIS = 9999;

    /** Four digits keep every alarm within the 15 seconds of a graceful shutdown. */
    private static final Pattern REQUEST = Pattern.compile("([1-9][0-9]{0,8}) ([0-9]{1,4})");

    private int pending;

    private AlarmServer() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Service.parse(args, 7071).run("alarms", AlarmServer::serve);
    }

    static Channel<String> serve(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(Codecs.lines()).handle(new AlarmServer());
    }

    @Override
    public void onMessage(Channel<String> channel, String line) {
        Matcher request = REQUEST.matcher(line);
        if (!request.matches()) {
            channel.write(BAD_REQUEST);
            return;
        }
        String id = request.group(1);
        Duration delay = Duration.ofMillis(Integer.parseInt(request.group(2)));
        channel.keepOpenUntil(channel.schedule(() -> ring(channel, id), delay));
        if (++pending == MAX_PENDING) {
            channel.pause();
        }
    }

    private void ring(Channel<String> channel, String id) {
        channel.write(id + " RING");
        if (pending-- == MAX_PENDING) {
            channel.resume();
        }
    }

    @Override
    public void onShutdown(Channel<String> channel) {
        channel.write(GOING_AWAY);
    }
}
