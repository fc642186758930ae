package io.gyre.examples.chat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.ChannelGroup.SlowPolicy;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Service;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One chat room, for {@code nc}. A member's first line is a name, and each later one goes to all the others. A member who
 * stops reading is dropped and holds up nobody. So is one who says nothing for five minutes; an empty line is enough.
 */
public final class ChatServer {
    static final Duration IDLE = Duration.ofMinutes(5);

    private static final int LONGEST_LINE = 4096;
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_-]{1,32}");

    /** With these, one member could move the others' cursors and put words in anybody's mouth. */
    private static final Pattern CONTROLS = Pattern.compile("\\p{Cc}");

    private final ChannelGroup<String> room = new ChannelGroup<>(SlowPolicy.close());

    public static void main(String[] args) throws IOException, InterruptedException {
        Service.parse(args, 7777).run("chat", new ChatServer()::serve);
    }

    Channel<String> serve(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(Codecs.lines()).handle(new Member());
    }

    int members() {
        return room.size();
    }

    private final class Member implements Handler<String, String> {
        private @Nullable String name;

        @Override
        public void onOpen(Channel<String> channel) {
            channel.setLimits(channel.limits().withMaxFrameBytes(LONGEST_LINE));
            // Not Timeout.IDLE, which the others' talk would keep from ever expiring.
            channel.setTimeout(Timeout.READ, IDLE);
            channel.write("* what is your name?");
        }

        @Override
        public void onMessage(Channel<String> channel, String line) {
            if (name == null) {
                join(channel, line.strip());
            } else if (!line.isBlank()) {
                // One broadcast at a time, so that a fast talker cannot flood the other loops with tasks.
                channel.pause();
                String said = name + ": " + CONTROLS.matcher(line).replaceAll(" ");
                var _ = room.broadcast(said, member -> !member.equals(channel)).thenRun(channel::resume);
            }
        }

        private void join(Channel<String> channel, String wanted) {
            if (NAME.matcher(wanted).matches()) {
                name = wanted;
                room.add(channel);
                channel.write("* welcome, " + name);
            } else {
                channel.write("* a name is 1 to 32 letters, digits, - or _; what is yours?");
            }
        }

        @Override
        public void onTimeout(Channel<String> channel, Timeout timeout) {
            channel.write("* goodbye: you were silent for " + IDLE.toMinutes() + " minutes");
            var _ = channel.close();
        }

        @Override
        public void onError(Channel<String> channel, Throwable error) {
            channel.write("* goodbye: " + error.getMessage());
            var _ = channel.close(error);
        }

        @Override
        public void onShutdown(Channel<String> channel) {
            channel.write("* goodbye: the room is closing");
        }
    }
}
