package io.gyre.loop;

import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** Turns host names into addresses, in place of the JDK's resolver. */
@FunctionalInterface
public interface Resolver {
    /**
     * {@return the host's addresses, best first} Called on a loop, so it must not block; any thread may complete it.
     */
    CompletionStage<List<InetAddress>> resolve(String host);
}
