package io.gyre.http;

import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** The Date field of one second, ready to send. */
final class DateLine {
    private static final String DAYS = "MonTueWedThuFriSatSun";
    private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";

    /** Only a cache: every loop checks it against its own clock. */
    private static volatile DateLine latest = of(0);

    private final long second;
    private final byte[] bytes;

    private DateLine(long second, byte[] bytes) {
        this.second = second;
        this.bytes = bytes;
    }

    void addTo(HeadBuilder head) {
        head.add(bytes);
    }

    static DateLine at(long epochMillis) {
        long second = Math.floorDiv(epochMillis, 1000);
        DateLine line = latest;
        if (line.second != second) {
            line = of(second);
            latest = line;
        }
        return line;
    }

    /** A formatter would load its locale's data on a loop, while the first request waits. */
    private static DateLine of(long second) {
        LocalDateTime time = LocalDateTime.ofEpochSecond(second, 0, ZoneOffset.UTC);
        String text = "Date: " + name(DAYS, time.getDayOfWeek().getValue()) + ", " + twoDigits(time.getDayOfMonth())
                + " " + name(MONTHS, time.getMonthValue()) + " " + time.getYear() + " " + twoDigits(time.getHour())
                + ":" + twoDigits(time.getMinute()) + ":" + twoDigits(time.getSecond()) + " GMT\r\n";
        return new DateLine(second, Syntax.bytes(text));
    }

    private static String name(String names, int number) {
        return names.substring(3 * (number - 1), 3 * number);
    }

    private static String twoDigits(int number) {
        return (number < 10 ? "0" : "") + number;
    }
}
