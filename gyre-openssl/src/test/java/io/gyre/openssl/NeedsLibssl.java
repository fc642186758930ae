package io.gyre.openssl;

import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.abort;

import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Skips a class's tests where libssl 3 is missing, unless outside programs are required. */
public final class NeedsLibssl implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
        try {
            var _ = new OpenSslProvider().probe();
        } catch (UnsupportedOperationException e) {
            missing("libssl", e);
        }
    }

    /** Does not return. */
    public static void missing(String what, Throwable cause) {
        String reason = "this test needs " + what + ": " + cause.getMessage();
        if (Boolean.getBoolean("gyre.test.requireTools")) {
            fail(reason);
        }
        abort(reason);
    }
}
