package io.gyre.http;

import io.gyre.buffer.Bytes;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** The Date field of one second, ready to send. */
record DateLine(long second, Bytes bytes) {
    private static final String DAYS = "MonTueWedThuFriSatSun";
    private static final String MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec";

    /** Only a cache: every loop checks it against its own clock. */
    private static volatile DateLine latest = of(0);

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
        return new DateLine(second, Bytes.of(text));
    }

    private static String name(String names, int number) {
        return names.substring(3 * (number - 1), 3 * number);
    }

    private static String twoDigits(int number) {
        return (number < 10 ? "0" : "") + number;
    }
}
