package io.gyre.http.websocket;

import java.net.ProtocolException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a handshake has agreed on for permessage-deflate. This end never refers back to earlier messages, whatever is
 * agreed, and reads with the largest window.
 *
 * @param sendWindowBits the base-2 logarithm of how far back this end may refer
 * @param peerKeepsContext whether the peer may refer back to its earlier messages
 */
record DeflateTerms(int sendWindowBits, boolean peerKeepsContext) {
    private static final String NAME = "permessage-deflate";
    private static final String SERVER_RESETS = "server_no_context_takeover";
    private static final String CLIENT_RESETS = "client_no_context_takeover";
    private static final String SERVER_WINDOW = "server_max_window_bits";
    private static final String CLIENT_WINDOW = "client_max_window_bits";

    /** Stands for the value of a parameter that has none. */
    private static final int NO_VALUE = 0;

    private static final Pattern WINDOW_BITS = Pattern.compile("(\"?)([89]|1[0-5])\\1");

    /** A client's offer, which leaves the server every choice. */
    static final String OFFER = NAME + "; " + CLIENT_RESETS + "; " + CLIENT_WINDOW;

    /** A server's terms, and the value of the header that tells the client. */
    record Acceptance(DeflateTerms terms, String answer) {}

    /** Takes the first of a client's offers that is understood. The client is told to keep no context either. */
    static @Nullable Acceptance accept(List<String> offers) {
        for (String offer : offers) {
            Map<String, Integer> parameters = parse(offer);
            if (parameters != null) {
                Integer bits = parameters.get(SERVER_WINDOW);
                String window = bits == null ? "" : "; " + SERVER_WINDOW + "=" + bits;
                return new Acceptance(
                        new DeflateTerms(bits == null ? Compressor.LARGEST_WINDOW_BITS : bits, false),
                        NAME + "; " + SERVER_RESETS + "; " + CLIENT_RESETS + window);
            }
        }
        return null;
    }

    /** Reads a server's answer to {@link #OFFER}. */
    static DeflateTerms fromAnswer(String answer) throws ProtocolException {
        Map<String, Integer> parameters = parse(answer);
        int bits =
                parameters == null ? NO_VALUE : parameters.getOrDefault(CLIENT_WINDOW, Compressor.LARGEST_WINDOW_BITS);
        if (parameters == null || bits == NO_VALUE) {
            throw new ProtocolException("the server chose an extension or a parameter that was not offered: " + answer);
        }
        return new DeflateTerms(bits, !parameters.containsKey(SERVER_RESETS));
    }

    /** Returns null for another extension, and for a parameter that is unknown, repeated or has a bad value. */
    private static @Nullable Map<String, Integer> parse(String extension) {
        String[] parts = extension.toLowerCase(Locale.ROOT).split(";", -1);
        if (!parts[0].strip().equals(NAME)) {
            return null;
        }
        Map<String, Integer> parameters = new HashMap<>();
        for (int i = 1; i < parts.length; i++) {
            String[] pair = parts[i].split("=", 2);
            String name = pair[0].strip();
            Integer value = pair.length == 1 ? Integer.valueOf(NO_VALUE) : windowBits(pair[1].strip());
            if (value == null || !isAllowed(name, value) || parameters.put(name, value) != null) {
                return null;
            }
        }
        return parameters;
    }

    private static @Nullable Integer windowBits(String value) {
        var matcher = WINDOW_BITS.matcher(value);
        return matcher.matches() ? Integer.valueOf(matcher.group(2)) : null;
    }

    private static boolean isAllowed(String name, int value) {
        return switch (name) {
            case SERVER_RESETS, CLIENT_RESETS -> value == NO_VALUE;
            case SERVER_WINDOW -> value != NO_VALUE;
            case CLIENT_WINDOW -> true;
            default -> false;
        };
    }
}
