package io.gyre.examples.files;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.gyre.channel.Timeout;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Serves the regular files of one directory. A client sends the line {@code FILES}, and then a name on each line. Names
 * are looked up side by side, so each {@link Reply} says which one it answers.
 */
public final class FileServer {
    /** How many connections may have yet to greet, so that those that never do cannot crowd out the others. */
    static final int MAX_STRANGERS = 64;

    private static final int MAX_LOOKUPS = 8;
    private static final Duration GREETING_TIME = Duration.ofSeconds(10);
    private static final Duration IDLE = Duration.ofMinutes(1);

    /** It has no separator and no leading dot, so it names nothing hidden or outside the directory. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}");

    private final Path directory;
    private final Consumer<String> log;
    private final AtomicInteger strangers = new AtomicInteger();

    FileServer(Path directory, Consumer<String> log) {
        this.directory = directory;
        this.log = log;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Service.parse(args, 7171).run("files", new FileServer(Path.of("."), System.out::println)::serve);
    }

    Channel<String> serve(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(Codecs.lines()).handle(new Greeting());
    }

    /** Blocks, as a disk may be slow. */
    private Reply lookUp(String name) {
        if (!NAME.matcher(name).matches()) {
            return new Reply.Refusal("a name is letters, digits, _, - and inner dots");
        }
        Path file = directory.resolve(name);
        try {
            return Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) && Files.isReadable(file)
                    ? new Reply.Download(file, Files.size(file))
                    : new Reply.Refusal(name + " is not a readable file");
        } catch (IOException gone) {
            return new Reply.Refusal(name + " has just gone");
        }
    }

    private final class Greeting implements Handler<String, String> {
        @Override
        public void onOpen(Channel<String> channel) {
            channel.setTimeout(Timeout.IDLE, IDLE);
            var _ = channel.schedule(() -> refuse(channel, "the greeting took too long"), GREETING_TIME);
            if (strangers.incrementAndGet() > MAX_STRANGERS) {
                refuse(channel, "too many connections have yet to greet");
            }
        }

        @Override
        public void onMessage(Channel<String> channel, String line) {
            if (line.equals("FILES")) {
                channel.write("READY");
                // This also cancels the greeting's deadline.
                channel.upgrade(
                        p -> p.add(Codecs.lines()).add(new Downloads(log)).handle(new Requests()));
            } else {
                refuse(channel, "the first line must be FILES");
            }
        }

        private void refuse(Channel<String> channel, String reason) {
            channel.write("NO " + reason);
            var _ = channel.close();
        }

        @Override
        public void onRemove(Channel<String> channel) {
            strangers.decrementAndGet();
        }

        @Override
        public void onClose(Channel<String> channel, @Nullable Throwable cause) {
            strangers.decrementAndGet();
        }
    }

    private final class Requests implements Handler<String, Reply> {
        private int lookups;

        @Override
        public void onMessage(Channel<Reply> channel, String name) {
            if (++lookups == MAX_LOOKUPS) {
                channel.pause();
            }
            var answered = channel.loop().blocking(() -> channel.write(lookUp(name)));
            answered.addListener(_ -> {
                lookups--;
                channel.resume();
            });
            // Without this, the client's end of input or a shutdown would close the channel before the reply.
            channel.keepOpenUntil(answered);
        }
    }
}
