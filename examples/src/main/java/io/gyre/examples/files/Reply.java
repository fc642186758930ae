package io.gyre.examples.files;

import java.nio.file.Path;

/** The answer to one request. */
sealed interface Reply {
    /** Goes out as the line {@code OK name length}, and then that many bytes. */
    record Download(Path file, long length) implements Reply {}

    /** Goes out as the line {@code NO reason}. */
    record Refusal(String reason) implements Reply {}
}
