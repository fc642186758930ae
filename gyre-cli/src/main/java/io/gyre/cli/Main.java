package io.gyre.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;

/** Runs a command. It exits with 2 if the command line is wrong, and with 1 if the command fails. */
public final class Main {
    private static final List<Command> COMMANDS = List.of(new EchoCommand(), new ProxyCommand(), new InfoCommand());

    private Main() {}

    /**
     * Runs the command that the first argument names.
     *
     * @param args the command and its options
     */
    public static void main(String[] args) throws InterruptedException {
        try {
            run(List.of(args));
        } catch (UsageException e) {
            exit(2, e.getMessage() + " (see gyre --help)");
        } catch (UnknownHostException e) {
            exit(1, "unknown host: " + e.getMessage());
        } catch (IOException | UncheckedIOException | UnsupportedOperationException e) {
            exit(1, Objects.requireNonNullElse(e.getMessage(), e.toString()));
        }
    }

    static void run(List<String> words) throws UsageException, IOException, InterruptedException {
        if (words.isEmpty()) {
            throw new UsageException("no command given");
        }
        List<String> rest = words.subList(1, words.size());
        switch (words.getFirst()) {
            case "--help", "-h", "help" -> {
                if (rest.isEmpty()) {
                    help();
                } else {
                    help(find(rest.getFirst()));
                }
            }
            case "--version" -> System.out.println("gyre " + InfoCommand.version());
            default -> {
                Command command = find(words.getFirst());
                if (rest.contains("--help") || rest.contains("-h")) {
                    help(command);
                } else {
                    command.run(new Arguments(command.options(), rest));
                }
            }
        }
    }

    private static Command find(String name) throws UsageException {
        for (Command command : COMMANDS) {
            if (command.name().equals(name)) {
                return command;
            }
        }
        throw new UsageException("unknown command '" + name + "'");
    }

    private static void help() {
        System.out.println("usage: gyre COMMAND [OPTION...] | --help | --version");
        for (Command command : COMMANDS) {
            System.out.println();
            help(command);
        }
        System.out.printf("%nIn a checkout, ./gyre example lists the examples and ./gyre bench runs the benchmarks.%n");
    }

    private static void help(Command command) {
        System.out.printf("gyre %s: %s%n", command.name(), command.summary());
        for (Option option : command.options()) {
            String fallback = option.fallback() == null ? "" : " (default: " + option.fallback() + ")";
            System.out.printf("  %s%n      %s%s%n", option.synopsis(), option.help(), fallback);
        }
    }

    private static void exit(int status, String message) {
        complain(message);
        System.exit(status);
    }

    /** Prints one line to standard error, whatever the message quotes. */
    static void complain(String message) {
        System.err.println("gyre: " + message.replaceAll("\\p{Cntrl}+", " "));
    }
}
