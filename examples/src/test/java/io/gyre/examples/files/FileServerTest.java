package io.gyre.examples.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.channel.Channel;
import io.gyre.codec.Codecs;
import io.gyre.examples.common.Servers;
import io.gyre.loop.EventLoopGroup;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileServerTest {
    private final BlockingQueue<String> log = new LinkedBlockingQueue<>();
    private Path directory;
    private FileServer server;

    @BeforeEach
    void fillDirectory(@TempDir Path temporary) throws IOException {
        directory = Files.createDirectory(temporary.resolve("served"));
        Files.writeString(directory.resolve("a.txt"), "hello");
        Files.createSymbolicLink(directory.resolve("link"), Files.writeString(temporary.resolve("outside"), "no"));
        server = new FileServer(directory, log::add);
    }

    private static String ask(int port, String requests) throws IOException {
        try (Socket client = Servers.connect(port)) {
            client.getOutputStream().write(requests.getBytes(UTF_8));
            client.shutdownOutput();
            return new String(client.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Test
    void onlyTheDirectorysOwnFilesAreSentEvenToAClientThatHasEndedItsOutput() throws Exception {
        try (var group = EventLoopGroup.of(1)) {
            int port = Servers.start(group, server::serve);
            assertThat(ask(port, "FILES\r\na.txt\r\n")).isEqualTo("READY\nOK a.txt 5\nhello");
            assertThat(log.take()).isEqualTo("sent a.txt");
            assertThat(ask(port, "FILES\n" + "a.txt\n".repeat(20)))
                    .isEqualTo("READY\n" + "OK a.txt 5\nhello".repeat(20));
            assertThat(ask(port, "FILES\nlink\n")).isEqualTo("READY\nNO link is not a readable file\n");
            assertThat(ask(port, "FILES\n../outside\n")).startsWith("READY\nNO a name is");
            assertThat(ask(port, "a.txt\n")).isEqualTo("NO the first line must be FILES\n");
        }
    }

    @Test
    void aClientThatHasGreetedIsNoLongerAStranger() throws Exception {
        try (var group = EventLoopGroup.of(1)) {
            int port = Servers.start(group, server::serve);
            for (int i = 0; i <= FileServer.MAX_STRANGERS; i++) {
                assertThat(ask(port, "FILES\n")).isEqualTo("READY\n");
            }
        }
    }

    @Test
    void aShutdownIsAnnouncedAndALookupThatHadBegunIsAnswered() throws Exception {
        BlockingQueue<Runnable> lookups = new LinkedBlockingQueue<>();
        Executor later = lookups::add;
        try (var group = EventLoopGroup.builder()
                        .threads(1)
                        .blockingExecutor(later)
                        .build();
                Socket client = Servers.connect(Servers.start(group, server::serve))) {
            client.getOutputStream().write("FILES\na.txt\n".getBytes(UTF_8));
            Runnable lookup = lookups.take();
            var _ = group.shutdownGracefully(Duration.ZERO, Duration.ofMinutes(1));
            String notice = "READY\nBYE only the requests so far will be answered\n";
            assertThat(client.getInputStream().readNBytes(notice.length()))
                    .asString(UTF_8)
                    .isEqualTo(notice);

            lookup.run();
            assertThat(client.getInputStream().readAllBytes()).asString(UTF_8).isEqualTo("OK a.txt 5\nhello");
        }
    }

    @Test
    void aDownloadThatTheConnectionDidNotLiveToBeginIsLogged() throws Exception {
        var opened = new CompletableFuture<Channel<Reply>>();
        try (var group = EventLoopGroup.of(1);
                var _ = Servers.connect(Servers.start(group, p -> {
                    Channel<Reply> channel =
                            p.add(Codecs.lines()).add(new Downloads(log::add)).handle((_, _) -> {});
                    opened.complete(channel);
                    return channel;
                }))) {
            Channel<Reply> channel = opened.get();
            // The loop is held, so that the write is still on its way when the connection ends.
            var release = new CompletableFuture<Boolean>();
            var held = new CompletableFuture<Boolean>();
            channel.loop().execute(() -> {
                held.complete(true);
                release.join();
            });
            held.join();
            boolean accepted = channel.write(new Reply.Download(directory.resolve("a.txt"), 5));
            channel.abort();
            release.complete(true);
            assertThat(List.of(accepted, log.take())).containsExactly(true, "never began a.txt");
        }
    }
}
