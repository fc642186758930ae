package io.gyre.tls;

import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;

/** Whose certificates an authority is trusted to vouch for. */
enum Purpose {
    SERVERS("1.3.6.1.5.5.7.3.1"),
    CLIENTS("1.3.6.1.5.5.7.3.2");

    private static final String ANY = "2.5.29.37.0";

    private final String id;

    Purpose(String id) {
        this.id = id;
    }

    /**
     * Reads the settings that follow the certificate in OpenSSL's {@code TRUSTED CERTIFICATE}. They may list the only
     * uses that it is trusted for, and then uses that it is rejected for.
     */
    static Set<Purpose> allowedBy(Der settings) throws IOException {
        Set<Purpose> allowed = EnumSet.allOf(Purpose.class);
        for (Der field : settings.children()) {
            if (field.tag() == Der.SEQUENCE) {
                allowed.retainAll(listedIn(field));
            } else if (field.tag() == Der.CONSTRUCTED_FIELD) {
                allowed.removeAll(listedIn(field));
            }
        }
        return allowed;
    }

    private static Set<Purpose> listedIn(Der uses) throws IOException {
        Set<Purpose> listed = EnumSet.noneOf(Purpose.class);
        for (Der use : uses.children()) {
            for (Purpose purpose : values()) {
                if (use.asOid().equals(purpose.id) || use.asOid().equals(ANY)) {
                    listed.add(purpose);
                }
            }
        }
        return listed;
    }
}
