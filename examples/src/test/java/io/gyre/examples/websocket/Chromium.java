package io.gyre.examples.websocket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.examples.common.Tools;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A headless browser that can reach only 127.0.0.1, driven through its DevTools protocol. */
final class Chromium implements AutoCloseable {
    private static final String LISTENING = "DevTools listening on ";

    private final Process process;
    private final HttpClient http =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
    private WebSocket devTools;
    private int lastId;

    Chromium(Path profile) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--remote-debugging-port=0",
                "--user-data-dir=" + profile));
        if (System.getProperty("user.name").equals("root")) {
            // It does not start as root with its sandbox on.
            command.add("--no-sandbox");
        }
        command.add("about:blank");
        process = Tools.start(command);
    }

    private WebSocket connect() throws Exception {
        BufferedReader log = process.inputReader(UTF_8);
        String line = log.lines()
                .filter(candidate -> candidate.startsWith(LISTENING))
                .findFirst()
                .orElseThrow();
        // The browser would stand still once its log had filled the pipe.
        Thread.ofPlatform().daemon().start(new FutureTask<>(() -> log.transferTo(Writer.nullWriter())));
        return http.newWebSocketBuilder()
                .buildAsync(URI.create(line.substring(LISTENING.length())), new Replies())
                .get();
    }

    /** Opens a page in a window of its own, and waits until it has loaded. */
    Tab open(String url) throws Exception {
        String target = field("targetId", call("", "Target.createTarget", "'url':'about:blank','newWindow':true"));
        String attached = call("", "Target.attachToTarget", "'flatten':true,'targetId':'" + target + "'");
        Tab tab = new Tab("'sessionId':'" + field("sessionId", attached) + "',");
        call(tab.session, "Page.navigate", "'url':'" + url + "'");
        tab.await("document.readyState == `complete` && document.activeElement.matches(`input`)");
        return tab;
    }

    /** The parameters are the members of a JSON object, with single quotes in place of double ones. */
    private String call(String session, String method, String parameters) throws Exception {
        if (devTools == null) {
            devTools = connect();
        }
        String request = "{'id':%d,%s'method':'%s','params':{%s}}".formatted(++lastId, session, method, parameters);
        devTools.sendText(request.replace('\'', '"'), true).get();
        String reply = replies.take();
        assertThat(reply).startsWith("{\"id\":" + lastId + ",\"result\"").doesNotContain("exceptionDetails");
        return reply;
    }

    private static String field(String name, String json) {
        Matcher matcher = Pattern.compile("\"" + name + "\":\"([^\"]*)\"").matcher(json);
        assertThat(matcher.find()).as(json).isTrue();
        return matcher.group(1);
    }

    @Override
    public void close() {
        http.shutdownNow();
        List<ProcessHandle> children = process.descendants().toList();
        // Asked kindly, it waits for its other processes, so none is still writing when the profile is deleted.
        process.toHandle().destroy();
        process.onExit().completeOnTimeout(process, 20, TimeUnit.SECONDS).join().destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
    }

    /** One page. Text and scripts must not contain quotes, but for backticks. */
    final class Tab {
        private final String session;

        private Tab(String session) {
            this.session = session;
        }

        /** Types into the focused field, and presses Enter. */
        void enter(String text) throws Exception {
            call(session, "Input.insertText", "'text':'" + text + "'");
            call(session, "Input.dispatchKeyEvent", "'type':'keyDown','key':'Enter','text':'\\r'");
        }

        void await(String condition) throws Exception {
            evaluate("new Promise(done => { const look = () => " + condition
                    + " ? done() : setTimeout(look, 10); look() })");
        }

        String evaluate(String script) throws Exception {
            String encoded = "Promise.resolve(" + script + ").then(encodeURI)";
            String reply = call(session, "Runtime.evaluate", "'awaitPromise':true,'expression':'" + encoded + "'");
            return URLDecoder.decode(field("value", reply).replace("+", "%2B"), UTF_8);
        }
    }

    private final class Replies implements WebSocket.Listener {
        private final StringBuilder text = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean last) {
            text.append(part);
            if (last) {
                String message = text.toString();
                text.setLength(0);
                if (!message.startsWith("{\"method\"")) {
                    replies.add(message);
                }
            }
            return WebSocket.Listener.super.onText(socket, part, last);
        }
    }
}
