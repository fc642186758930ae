package io.gyre.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** One run of the openssl program. Without it the test is skipped, unless outside programs are required. */
final class OpenSsl implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;
    private final StringBuilder transcript = new StringBuilder();

    private OpenSsl(Process process) {
        this.process = process;
        output = process.inputReader(UTF_8);
        // A read from a pipe ignores interrupts, so a test that hangs is ended from this side.
        var _ = process.onExit()
                .orTimeout(60, TimeUnit.SECONDS)
                .whenComplete((_, _) -> process.toHandle().destroy());
    }

    static OpenSsl start(Path directory, String arguments) {
        List<String> command = new ArrayList<>(List.of(arguments.split(" ", -1)));
        command.addFirst("openssl");
        try {
            return new OpenSsl(new ProcessBuilder(command)
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .start());
        } catch (IOException e) {
            String reason = "this test needs openssl: " + e.getMessage();
            return Boolean.getBoolean("gyre.test.requireTools") ? fail(reason) : abort(reason);
        }
    }

    static void run(Path directory, String arguments) throws Exception {
        try (OpenSsl openssl = start(directory, arguments)) {
            openssl.expectSuccess();
        }
    }

    void send(String line) throws IOException {
        process.getOutputStream().write(Pki.utf8(line + "\n"));
        process.getOutputStream().flush();
    }

    /** Returns the next line that contains some text. */
    String await(String text) throws IOException {
        for (String line; (line = output.readLine()) != null; ) {
            transcript.append(line).append('\n');
            if (line.contains(text)) {
                return line;
            }
        }
        return fail("openssl ended without saying " + text + ":\n" + transcript);
    }

    /** Checks what has been read of its output so far. */
    void expectSaid(String text) {
        assertTrue(transcript.indexOf(text) >= 0, () -> "openssl did not say " + text + ":\n" + transcript);
    }

    /** Ends its input, and waits for it to finish. */
    void expectSuccess() throws Exception {
        process.getOutputStream().close();
        transcript.append(output.readAllAsString());
        assertEquals(0, process.waitFor(), transcript::toString);
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        output.close();
    }
}
