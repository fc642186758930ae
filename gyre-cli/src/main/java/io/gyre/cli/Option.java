package io.gyre.cli;

import org.jspecify.annotations.Nullable;

/**
 * One row of a command's table of options, from which both parsing and the help come.
 *
 * @param value what the help calls its value, such as "FILE"; null for a switch
 * @param fallback its value when it is not given, if it has one
 */
record Option(String name, @Nullable String value, @Nullable String fallback, String help) {
    String synopsis() {
        return value == null ? name : name + " " + value;
    }
}
