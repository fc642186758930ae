package io.gyre.examples.restart;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.examples.common.Servers;
import io.gyre.examples.common.Tools;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class RestartServerTest {
    private static final int RESTARTS = Integer.getInteger("gyre.test.restarts", 2);
    private static final int CLIENTS = 4;

    private final List<Process> processes = new ArrayList<>();

    /** A permit for each answer, by the process that gave it. */
    private final Map<Long, Semaphore> answers = new ConcurrentHashMap<>();

    @AfterEach
    void endProcesses() throws InterruptedException {
        for (Process process : processes) {
            process.destroyForcibly().waitFor();
        }
    }

    /** Returns the port, once the new process accepts on it. */
    private int start(int port) throws IOException {
        processes.add(Tools.start(Tools.example("restart", port, 100)));
        String ready = processes
                .getLast()
                .inputReader()
                .lines()
                .filter(line -> line.startsWith("restart listening"))
                .findFirst()
                .orElseThrow();
        return Integer.parseInt(ready.replaceAll(".*:([0-9]+) .*", "$1"));
    }

    /** Returns the id of the process that answers. */
    private static long ask(Socket socket) throws IOException {
        socket.getOutputStream().write("who?\n".getBytes(UTF_8));
        String answer = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
        assertThat(answer).endsWith(" who?");
        return Long.parseLong(answer.substring(0, answer.indexOf(' ')));
    }

    private Semaphore answersOf(long pid) {
        return answers.computeIfAbsent(pid, _ -> new Semaphore(0));
    }

    @Test
    void noConnectionIsRefusedOrCutOffAsNewProcessesTakeOver() throws Exception {
        int port = start(0);
        var stop = new AtomicBoolean();
        List<Future<?>> clients = new ArrayList<>();
        try (var threads = Executors.newFixedThreadPool(CLIENTS)) {
            for (int i = 0; i < CLIENTS; i++) {
                clients.add(threads.submit(() -> {
                    while (!stop.get()) {
                        try (Socket socket = Servers.connect(port)) {
                            // A reset leaves no port in TIME_WAIT, so the clients cannot run out of them.
                            socket.setSoLinger(true, 0);
                            answersOf(ask(socket)).release();
                        }
                    }
                    return null;
                }));
            }
            try {
                for (int i = 0; i < RESTARTS; i++) {
                    restart(port);
                }
            } finally {
                stop.set(true);
                for (Future<?> client : clients) {
                    client.get();
                }
            }
        }
        assertThat(answers).hasSize(RESTARTS + 1);
    }

    private void restart(int port) throws Exception {
        Process old = processes.getLast();
        try (Socket staying = Servers.connect(port)) {
            assertThat(ask(staying)).isEqualTo(old.pid());
            assertThat(answersOf(old.pid()).tryAcquire(100, 60, TimeUnit.SECONDS))
                    .isTrue();
            assertThat(start(port)).isEqualTo(port);
            assertThat(answersOf(processes.getLast().pid()).tryAcquire(100, 60, TimeUnit.SECONDS))
                    .isTrue();
            assertThat(ask(staying)).isEqualTo(old.pid());
        }
        assertThat(old.waitFor(60, TimeUnit.SECONDS)).isTrue();
        assertThat(old.inputReader().lines()).isEmpty();
        assertThat(old.exitValue()).isZero();
    }
}
