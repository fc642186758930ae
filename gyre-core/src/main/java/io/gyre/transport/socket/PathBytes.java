package io.gyre.transport.socket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Converts between a Unix path and the bytes that the system knows it by.
 *
 * <p>A path's string is lossy where the locale cannot decode the name, and may then name another file. Its URI keeps
 * every byte, escaped.
 */
public final class PathBytes {
    private static final Path ROOT = Path.of("/");
    private static final HexFormat ESCAPED = HexFormat.of().withPrefix("%");

    private PathBytes() {}

    /** Without a final zero. A relative path stays relative. */
    public static byte[] of(Path path) {
        String escaped = ROOT.resolve(path).toUri().getRawPath();
        // The URI of a directory gains a slash, and the decoder would take a plus for a space.
        int end = escaped.length() > 1 && escaped.endsWith("/") ? escaped.length() - 1 : escaped.length();
        String name = escaped.substring(path.isAbsolute() ? 0 : 1, end).replace("+", "%2B");
        return URLDecoder.decode(name, ISO_8859_1).getBytes(ISO_8859_1);
    }

    /** The path of these bytes, none of them zero. */
    public static Path toPath(byte[] bytes) {
        if (bytes.length == 0) {
            return Path.of("");
        }
        Path absolute = Path.of(URI.create("file:///" + ESCAPED.formatHex(bytes).replace("%2f", "/")));
        return bytes[0] == '/' ? absolute : absolute.subpath(0, absolute.getNameCount());
    }
}
