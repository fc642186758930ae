package io.gyre.transport;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A network namespace that has only loopback, so that no datagram can leave the machine. */
public final class LoopbackNamespace {
    private static final List<String> IN_NAMESPACE = List.of(
            "unshare",
            "-rn",
            "sh",
            "-c",
            "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up multicast on && exec \"$@\"",
            "sh");

    private LoopbackNamespace() {}

    /** Runs a {@link ChildJvm} there, or skips the test if no namespace can be made. */
    public static String run(Class<?> main) throws IOException, InterruptedException {
        return run("true", main);
    }

    /** The same, after a shell command that sets the namespace up. */
    public static String run(String setUp, Class<?> main) throws IOException, InterruptedException {
        List<String> wrapper = new ArrayList<>(IN_NAMESPACE);
        wrapper.addAll(List.of("sh", "-c", setUp + " && exec \"$@\"", "sh"));
        assumeTrue(namespaceIsAllowed(), "this user may not make a network namespace, or unshare or ip is missing");
        return ChildJvm.run(wrapper, main, ChildJvm.NATIVE_ACCESS);
    }

    private static boolean namespaceIsAllowed() throws InterruptedException {
        List<String> command = new ArrayList<>(IN_NAMESPACE);
        command.add("true");
        try {
            return new ProcessBuilder(command).start().waitFor() == 0;
        } catch (IOException e) {
            return false;
        }
    }
}
