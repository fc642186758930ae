package io.gyre.http;

/** The four forms of a request's target in RFC 9112, section 3.2. Each method is given a range of bytes. */
final class Targets {
    private Targets() {}

    /** Whether a target has a form that its method allows. */
    static boolean suits(String method, byte[] bytes, int from, int to) {
        if (from == to) {
            return false;
        }
        if (method.equals("CONNECT")) {
            return isHostAndPort(bytes, from, to);
        }
        if (bytes[from] == '/') {
            return true;
        }
        if (bytes[from] == '*') {
            return to - from == 1 && method.equals("OPTIONS");
        }
        // This refuses a user's name before the host, which serves only to disguise it.
        int authority = authorityStart(bytes, from, to);
        int path = pathStart(bytes, from, to);
        return authority >= 0 && authority < path && Syntax.isAuthority(bytes, authority, path);
    }

    private static boolean isHostAndPort(byte[] bytes, int from, int to) {
        int port = to;
        while (port > from && Syntax.isDigit(bytes[port - 1])) {
            port--;
        }
        return port < to && port - 1 > from && bytes[port - 1] == ':' && Syntax.isAuthority(bytes, from, to);
    }

    /** The index behind a scheme and its "://", or -1 if the target does not start with those. */
    static int authorityStart(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && isInScheme(Syntax.toLowerCase(bytes[at]), at == from)) {
            at++;
        }
        boolean found = at > from && at + 3 <= to && bytes[at] == ':' && bytes[at + 1] == '/' && bytes[at + 2] == '/';
        return found ? at + 3 : -1;
    }

    private static boolean isInScheme(int c, boolean first) {
        return (c >= 'a' && c <= 'z') || (!first && (Syntax.isDigit(c) || c == '+' || c == '-' || c == '.'));
    }

    static int pathStart(byte[] bytes, int from, int to) {
        int authority = authorityStart(bytes, from, to);
        return authority < 0 ? from : indexOf(bytes, '/', authority, indexOf(bytes, '?', authority, to));
    }

    /** The first index of a character, or {@code to}. */
    static int indexOf(byte[] bytes, char wanted, int from, int to) {
        while (from < to && bytes[from] != wanted) {
            from++;
        }
        return from;
    }
}
