package io.gyre.cli;

import io.gyre.tls.TlsEngine;
import io.gyre.transport.Transport;
import java.util.List;
import java.util.Objects;

/** {@code gyre info}. */
final class InfoCommand implements Command {
    static String version() {
        return Objects.requireNonNullElse(InfoCommand.class.getPackage().getImplementationVersion(), "(unpackaged)");
    }

    @Override
    public String name() {
        return "info";
    }

    @Override
    public String summary() {
        return "shows which transports and TLS engines work here, and why the others do not";
    }

    @Override
    public List<Option> options() {
        return List.of();
    }

    @Override
    public void run(Arguments arguments) {
        System.out.printf(
                "gyre %s on Java %s, %s %s (%s)%n",
                version(),
                Runtime.version(),
                System.getProperty("os.name"),
                System.getProperty("os.version"),
                System.getProperty("os.arch"));
        // First, as a JVM that has warned of a native call allows the rest, and auto would then pick another.
        Transport auto = Transport.auto();
        showEngines(TlsEngine.auto());
        List<Transport.Status> all = Transport.probeAll();
        all.forEach(System.out::println);
        for (Transport.Status passed : auto.passedOver()) {
            if (!all.contains(passed)) {
                System.out.println("auto passes over " + passed.name() + ": " + passed.reason());
            }
        }
        System.out.println("auto picks " + auto);
    }

    private static void showEngines(TlsEngine auto) {
        List<TlsEngine.Status> all = TlsEngine.probeAll();
        all.forEach(engine -> System.out.println("TLS engine " + engine));
        for (TlsEngine.Status passed : auto.passedOver()) {
            if (!all.contains(passed)) {
                System.out.println("for TLS, auto passes over " + passed.name() + ": " + passed.reason());
            }
        }
        System.out.println("for TLS, auto picks " + auto);
    }
}
