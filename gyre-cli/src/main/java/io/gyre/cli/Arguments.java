package io.gyre.cli;

import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** A command's options as they were given: {@code --name value}, {@code --name=value} or a switch's {@code --name}. */
final class Arguments {
    static final int HIGHEST_PORT = 65_535;

    private final Map<String, String> given = new HashMap<>();

    Arguments(List<Option> options, List<String> words) throws UsageException {
        for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            int equals = word.indexOf('=');
            Option option = find(options, equals < 0 ? word : word.substring(0, equals));
            String value = "";
            if (option.value() != null) {
                value = equals >= 0 ? word.substring(equals + 1) : rest.hasNext() ? rest.next() : "";
                if (value.isEmpty() || (equals < 0 && value.startsWith("--"))) {
                    throw new UsageException(option.name() + " needs a value: " + option.synopsis());
                }
            } else if (equals >= 0) {
                throw new UsageException(option.name() + " takes no value");
            }
            if (given.put(option.name(), value) != null) {
                throw new UsageException(option.name() + " is given twice");
            }
        }
    }

    private static Option find(List<Option> options, String name) throws UsageException {
        for (Option option : options) {
            if (option.name().equals(name)) {
                return option;
            }
        }
        throw new UsageException((name.startsWith("-") ? "unknown option '" : "unexpected argument '") + name + "'");
    }

    boolean has(Option option) {
        return given.containsKey(option.name());
    }

    String text(Option option) throws UsageException {
        String value = has(option) ? given.get(option.name()) : option.fallback();
        if (value == null) {
            throw new UsageException(option.synopsis() + " is required");
        }
        return value;
    }

    /** The value of an option whose row lists the choices, as in {@code lines|raw}. */
    String choice(Option option) throws UsageException {
        String value = text(option);
        if (!List.of(String.valueOf(option.value()).split("\\|")).contains(value)) {
            throw new UsageException(option.name() + " must be one of " + option.value() + ", not '" + value + "'");
        }
        return value;
    }

    int number(Option option, int least, int most) throws UsageException {
        return number(option.name(), text(option), least, most);
    }

    Path file(Option option) throws UsageException {
        String value = text(option);
        try {
            Path file = Path.of(value);
            if (Files.notExists(file)) {
                throw new UsageException(option.name() + " names '" + value + "', which does not exist");
            }
            return file;
        } catch (InvalidPathException _) {
            throw new UsageException(
                    option.name() + " names '" + value + "', which is no file name in this locale; try LC_ALL=C.UTF-8");
        }
    }

    /** A {@code HOST:PORT} or {@code [IPV6]:PORT}, left unresolved. */
    InetSocketAddress address(Option option, int lowestPort) throws UsageException {
        String value = text(option);
        int colon = value.lastIndexOf(':');
        String host = value.substring(0, Math.max(colon, 0));
        boolean bracketed = host.startsWith("[") && host.endsWith("]") && host.length() > 2;
        if (!bracketed && (host.isEmpty() || host.contains(":") || host.contains("["))) {
            throw new UsageException(option.name() + " must be HOST:PORT or [IPV6]:PORT, not '" + value + "'");
        }
        int port = number("the port of ".concat(option.name()), value.substring(colon + 1), lowestPort, HIGHEST_PORT);
        return InetSocketAddress.createUnresolved(bracketed ? host.substring(1, host.length() - 1) : host, port);
    }

    private static int number(String what, String text, int least, int most) throws UsageException {
        try {
            int number = Integer.parseInt(text);
            if (number >= least && number <= most) {
                return number;
            }
        } catch (NumberFormatException _) {
            // Gets the same advice as a number out of range.
        }
        throw new UsageException(what + " must be a number from " + least + " to " + most + ", not '" + text + "'");
    }
}
