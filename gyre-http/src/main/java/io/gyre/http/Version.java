package io.gyre.http;

/** The version of HTTP that a message came in. Later releases may add constants. */
public enum Version {
    HTTP_1_0,
    HTTP_1_1
}
