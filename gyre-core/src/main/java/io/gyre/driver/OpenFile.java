package io.gyre.driver;

/** A file in the form that its driver can send without copying. Close it when no send of it is in flight. */
public interface OpenFile {
    /** The size when it was opened. */
    long size();

    void close();
}
