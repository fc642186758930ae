package io.gyre.cli;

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
        return "shows which transports work here, and why the others do not";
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
        Transport.probeAll().forEach(System.out::println);
        System.out.println("auto picks " + Transport.auto());
    }
}
