package io.gyre.bench.server;

/** The message at the top of the five-stage pipeline. */
record Request(int id, String body) {
    static Request parse(String text) {
        int space = text.indexOf(' ');
        return new Request(Integer.parseInt(text, 0, space, 10), text.substring(space + 1));
    }

    String format() {
        return id + " " + body;
    }
}
