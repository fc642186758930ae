package io.gyre.examples.chat;

import io.gyre.buffer.Buffer;
import io.gyre.channel.AttributeKey;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.ChannelGroup.SlowPolicy;
import io.gyre.channel.Codec;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Service;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/**
 * One chat room, for {@code nc}. A member's first line is a name, and each later one goes to all the others. A member
 * who stops reading is dropped and holds up nobody. So is one who says nothing for five minutes; an empty line is
 * enough. {@code /who} lists the members, and {@code /ghost} closes the connections that one has left behind under
 * one's name.
 */
public final class ChatServer {
    static final Duration IDLE = Duration.ofMinutes(5);
    static final Duration STALL = Duration.ofSeconds(30);

    private static final int LONGEST_LINE = 4096;
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_-]{1,32}");

    /** With these, one member could move the others' cursors and put words in anybody's mouth. */
    private static final Pattern CONTROLS = Pattern.compile("\\p{Cc}");

    private static final Codec<String, String> LINES = Codecs.lines();
    private static final AttributeKey<String> MEMBER_NAME = new AttributeKey<>("name");

    private final ChannelGroup<String> room = new ChannelGroup<>(SlowPolicy.close());

    public static void main(String[] args) throws IOException, InterruptedException {
        Service.parse(args, 7777).run("chat", new ChatServer()::serve);
    }

    Channel<String> serve(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(LINES).handle(new Member());
    }

    int members() {
        return room.size();
    }

    private final class Member implements Handler<String, String> {
        @Override
        public void onOpen(Channel<String> channel) {
            channel.setLimits(channel.limits().withMaxFrameBytes(LONGEST_LINE));
            // Not Timeout.IDLE, which the others' talk would keep from ever expiring.
            channel.setTimeout(Timeout.READ, IDLE);
            // The room finds out who has stopped reading only while there is talk.
            channel.setTimeout(Timeout.WRITE, STALL);
            channel.write("* what is your name?");
        }

        @Override
        public void onMessage(Channel<String> channel, String line) {
            if (!room.contains(channel)) {
                join(channel, line.strip());
            } else if (line.equals("/who")) {
                listMembers(channel);
            } else if (line.equals("/ghost")) {
                var _ = room.closeIf(member -> isGhostOf(channel, member));
            } else if (!line.isBlank()) {
                String said =
                        channel.get(MEMBER_NAME) + ": " + CONTROLS.matcher(line).replaceAll(" ");
                // The room pauses a talker who gets ahead of the loops.
                var _ = room.broadcastEncoded(said, LINES.encoder(), member -> !member.equals(channel));
            }
        }

        private void listMembers(Channel<String> channel) {
            StringJoiner names = new StringJoiner(" ", "* here: ", "");
            for (Channel<String> member : room) {
                names.add(member.get(MEMBER_NAME));
            }
            channel.write(names.toString());
        }

        /** Anybody may take any name, so the host has to match too. */
        private static boolean isGhostOf(Channel<String> asker, Channel<String> member) {
            return !member.equals(asker)
                    && Objects.equals(member.get(MEMBER_NAME), asker.get(MEMBER_NAME))
                    && member.remoteAddress() instanceof InetSocketAddress theirs
                    && asker.remoteAddress() instanceof InetSocketAddress ours
                    && theirs.getAddress().equals(ours.getAddress());
        }

        private void join(Channel<String> channel, String name) {
            if (NAME.matcher(name).matches()) {
                channel.set(MEMBER_NAME, name);
                room.add(channel);
                channel.write("* welcome, " + name);
            } else {
                channel.write("* a name is 1 to 32 letters, digits, - or _; what is yours?");
            }
        }

        @Override
        public void onTimeout(Channel<String> channel, Timeout timeout) {
            if (timeout == Timeout.WRITE) {
                channel.abort();
                return;
            }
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
