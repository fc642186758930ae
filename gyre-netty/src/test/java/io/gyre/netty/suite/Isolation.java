package io.gyre.netty.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.gyre.netty.SilentListener;
import java.io.IOException;
import java.net.NetworkInterface;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Left to themselves, some of Netty's tests send to other machines. This refuses to start any where they could. */
final class Isolation implements BeforeAllCallback {
    private static final String REMEDY = "run the suite with mvn -Pnetty-suite";

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        assertThat(NetworkInterface.networkInterfaces())
                .as("only loopback may exist: " + REMEDY)
                .allMatch(Isolation::isLoopback);
        assertThat(System.getProperty("io.netty.testsuite.badHost")).as(REMEDY).isEqualTo("127.0.0.1");
        assertThat(System.getProperty("jdk.net.hosts.file")).as(REMEDY).isNotNull();

        int badPort = Integer.getInteger("io.netty.testsuite.badPort");
        context.getStore(ExtensionContext.Namespace.GLOBAL).put(SilentListener.class, new SilentListener(badPort));
    }

    private static boolean isLoopback(NetworkInterface found) {
        return found.getName().equals("lo");
    }
}
