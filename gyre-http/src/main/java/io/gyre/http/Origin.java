package io.gyre.http;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The server that a client speaks to.
 *
 * @param host a name or an address, without the brackets of IPv6
 * @param authority the value for {@code Host}
 */
record Origin(boolean isSecure, String host, int port, String authority) {
    /** {@link java.net.URI} would refuse a name with an underscore, which containers often have. */
    private static final Pattern FORM =
            Pattern.compile("(?i)http(?<s>s)?://(?<host>\\[(?<v6>[0-9a-f:.]+)]|[\\w.-]+)(?::(?<port>\\d{1,5}))?/?");

    static Origin parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches()) {
            // The text is left out, since it may hold a password.
            throw new IllegalArgumentException(
                    "an origin is http:// or https://, a host and perhaps a port, with no user, path or query");
        }
        boolean secure = parts.group("s") != null;
        int usualPort = secure ? 443 : 80;
        int port = parts.group("port") == null ? usualPort : Integer.parseInt(parts.group("port"));
        if (port < 1 || port > 65_535) {
            throw new IllegalArgumentException("a port is from 1 to 65535, and that of " + text + " is not");
        }
        String host = parts.group("host");
        return new Origin(
                secure,
                parts.group("v6") != null ? parts.group("v6") : host,
                port,
                port == usualPort ? host : host + ":" + port);
    }

    @Override
    public String toString() {
        return (isSecure ? "https://" : "http://") + authority;
    }
}
