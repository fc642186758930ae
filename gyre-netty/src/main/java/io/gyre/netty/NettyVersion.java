package io.gyre.netty;

import io.netty.util.Version;
import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.Arrays;

/** What depends on the version of Netty, which a user's framework usually chooses. */
final class NettyVersion {
    private static final boolean ADOPTS_THREADS = Arrays.stream(FastThreadLocalThread.class.getMethods())
            .anyMatch(method -> method.getName().equals("runWithFastThreadLocal"));

    private NettyVersion() {}

    /** Refuses Netty 4.1, on which a channel would register without ever getting a socket. */
    static void require() {
        try {
            // A merged jar often loses Netty's record of its version, so this looks for a class that came with 4.2.
            Class.forName("io.netty.channel.IoHandler", false, io.netty.channel.Channel.class.getClassLoader());
        } catch (ClassNotFoundException e) {
            Version found = Version.identify().get("netty-transport");
            throw new IllegalStateException("gyre-netty needs Netty 4.2.0.Final or later, and found "
                    + (found == null ? "an older one" : found.artifactVersion())
                    + ": import io.netty:netty-bom of 4.2 ahead of your framework's");
        }
    }

    /** Runs a thread's whole work so that Netty keeps caches for it where it can, and frees them at the end. */
    static void runWithThreadLocals(Runnable work) {
        if (ADOPTS_THREADS && !FastThreadLocalThread.currentThreadHasFastThreadLocal()) {
            FastThreadLocalThread.runWithFastThreadLocal(work);
            return;
        }
        try {
            work.run();
        } finally {
            FastThreadLocal.removeAll();
        }
    }
}
