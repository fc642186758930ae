package io.gyre.examples.files;

import io.gyre.channel.Stage;
import io.gyre.channel.StageContext;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Turns one connection's replies into lines and files, and logs what became of every download. */
final class Downloads implements Stage<String, String, Reply, String> {
    private final Consumer<String> log;
    private boolean shuttingDown;

    Downloads(Consumer<String> log) {
        this.log = log;
    }

    @Override
    public void onMessage(StageContext<String, String> context, String name) {
        // New requests would keep the connection open until the shutdown's timeout.
        if (!shuttingDown) {
            context.deliver(name);
        }
    }

    @Override
    public void onWrite(StageContext<String, String> context, Reply reply) {
        switch (reply) {
            case Reply.Refusal(String reason) -> context.write("NO " + reason);
            case Reply.Download(Path file, long length) -> {
                context.write("OK " + file.getFileName() + " " + length);
                context.sendFile(file, 0, length)
                        .addListener(
                                sent -> log.accept((sent.isSuccess() ? "sent " : "cut off ") + file.getFileName()));
            }
        }
    }

    @Override
    public void onShutdown(StageContext<String, String> context) {
        shuttingDown = true;
        context.write("BYE only the requests so far will be answered");
    }

    @Override
    public void onDiscard(StageContext<String, String> context, Reply reply, Throwable cause) {
        if (reply instanceof Reply.Download download) {
            log.accept("never began " + download.file().getFileName());
        }
    }
}
