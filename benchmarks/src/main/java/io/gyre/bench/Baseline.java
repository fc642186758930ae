package io.gyre.bench;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Gyre as it was at a commit, built from the Git repository that the current directory is in. */
record Baseline(String commit, Path jar) {
    /** Builds it under {@code target}, unless an earlier run has. */
    static Baseline build(String revision, PrintWriter progress) throws IOException, InterruptedException {
        Path root = Path.of(run(Path.of("."), "git", "rev-parse", "--show-toplevel"));
        String commit =
                run(root, "git", "rev-parse", "--short", "--verify", "--end-of-options", revision + "^{commit}");
        Path tree = root.resolve("target/against").resolve(commit);
        Path jar = tree.resolve("built.jar");
        if (!Files.exists(jar)) {
            progress.println("building " + commit + " in " + tree);
            Files.createDirectories(tree);
            run(root, "git", "archive", "--output", tree.resolve("source.tar").toString(), commit);
            run(tree, "tar", "-xf", "source.tar");
            run(tree, "mvn", "-q", "-B", "-Dmaven.test.skip=true", "-pl", "benchmarks", "-am", "package");
            // It gets this name last, so a build that was interrupted is not taken for a whole one.
            Files.move(tree.resolve("benchmarks/target/gyre-benchmarks.jar"), jar);
        }
        return new Baseline(commit, jar);
    }

    /** Keeps the subject, which is the first contender on each transport, and makes its earlier self the only rival. */
    List<Contender> replaceRivals(List<Contender> contenders) {
        String subject = contenders.getFirst().name();
        List<Contender> now =
                contenders.stream().filter(each -> each.name().equals(subject)).toList();
        Stream<Contender> then =
                now.stream().map(each -> each.named(subject + " at " + commit).from(jar));
        return Stream.concat(now.stream(), then).toList();
    }

    private static String run(Path directory, String... command) throws IOException, InterruptedException {
        var builder = new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Process process = builder.start();
        String output = process.inputReader().readAllAsString().strip();
        if (process.waitFor() != 0) {
            throw new IOException(command[0] + " failed: " + output);
        }
        return output;
    }
}
