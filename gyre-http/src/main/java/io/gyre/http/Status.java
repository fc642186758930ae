package io.gyre.http;

import java.util.stream.IntStream;

/** What status codes are called, and what they mean for a message's framing. */
final class Status {
    static final int LOWEST = 100;
    static final int HIGHEST = 999;

    /** The lines of the codes that are in use, ready to send. */
    private static final byte[][] LINES =
            IntStream.range(LOWEST, 512).mapToObj(Status::newLine).toArray(byte[][]::new);

    private Status() {}

    static boolean isInformational(int status) {
        return status < 200;
    }

    static boolean isSuccess(int status) {
        return status >= 200 && status < 300;
    }

    /** Whether a response with this status ends at its head, whatever its headers say. */
    static boolean forbidsBody(int status) {
        return status < 200 || status == 204 || status == 304;
    }

    /** Whether the bytes behind this response's head are no longer HTTP. */
    static boolean endsHttp(int status, String method) {
        return status == 101 || (isSuccess(status) && method.equals("CONNECT"));
    }

    /** The status line with its CRLF. The caller must not change it. */
    static byte[] line(int status) {
        return status - LOWEST < LINES.length ? LINES[status - LOWEST] : newLine(status);
    }

    private static byte[] newLine(int status) {
        return Syntax.bytes("HTTP/1.1 " + status + " " + reason(status) + "\r\n");
    }

    static String reason(int status) {
        return switch (status) {
            case 100 -> "Continue";
            case 101 -> "Switching Protocols";
            case 102 -> "Processing";
            case 103 -> "Early Hints";
            case 200 -> "OK";
            case 201 -> "Created";
            case 202 -> "Accepted";
            case 203 -> "Non-Authoritative Information";
            case 204 -> "No Content";
            case 205 -> "Reset Content";
            case 206 -> "Partial Content";
            case 207 -> "Multi-Status";
            case 300 -> "Multiple Choices";
            case 301 -> "Moved Permanently";
            case 302 -> "Found";
            case 303 -> "See Other";
            case 304 -> "Not Modified";
            case 307 -> "Temporary Redirect";
            case 308 -> "Permanent Redirect";
            case 400 -> "Bad Request";
            case 401 -> "Unauthorized";
            case 402 -> "Payment Required";
            case 403 -> "Forbidden";
            case 404 -> "Not Found";
            case 405 -> "Method Not Allowed";
            case 406 -> "Not Acceptable";
            case 407 -> "Proxy Authentication Required";
            case 408 -> "Request Timeout";
            case 409 -> "Conflict";
            case 410 -> "Gone";
            case 411 -> "Length Required";
            case 412 -> "Precondition Failed";
            case 413 -> "Content Too Large";
            case 414 -> "URI Too Long";
            case 415 -> "Unsupported Media Type";
            case 416 -> "Range Not Satisfiable";
            case 417 -> "Expectation Failed";
            case 421 -> "Misdirected Request";
            case 422 -> "Unprocessable Content";
            case 425 -> "Too Early";
            case 426 -> "Upgrade Required";
            case 428 -> "Precondition Required";
            case 429 -> "Too Many Requests";
            case 431 -> "Request Header Fields Too Large";
            case 451 -> "Unavailable For Legal Reasons";
            case 500 -> "Internal Server Error";
            case 501 -> "Not Implemented";
            case 502 -> "Bad Gateway";
            case 503 -> "Service Unavailable";
            case 504 -> "Gateway Timeout";
            case 505 -> "HTTP Version Not Supported";
            default -> "";
        };
    }
}
