package io.gyre.cli;

import java.io.IOException;
import java.util.List;

/** What follows {@code gyre} on the command line. */
interface Command {
    String name();

    String summary();

    List<Option> options();

    void run(Arguments arguments) throws UsageException, IOException, InterruptedException;
}
