package io.streamhouse.server.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.streamhouse.catalog.StreamhouseException;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables of cases, ~ is a line break. */
class FileLoadTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            a,b~1,007~2,12 => [a BIGINT, b VARCHAR] [[1, 007], [2, 12]]
            a,b~1,="007" => [a BIGINT, b VARCHAR] [[1, 007]]
            a~9223372036854775807 => [a BIGINT] [[9223372036854775807]]
            a~9223372036854775808 => [a VARCHAR] [[9223372036854775808]]
            a,b~+4915112345678,555 123 456~+15551234567,555 123 457 => [a VARCHAR, b VARCHAR] [[+4915112345678, 555 123 456], [+15551234567, 555 123 457]]
            a,b,c~1.5,1.234,0.123456789 => [a DECIMAL(18,2), b DECIMAL(18,3), c DOUBLE] [[1.50, 1.234, 0.123456789]]
            a~0.12345678901234567891 => [a DECIMAL(38,20)] [[0.12345678901234567891]]
            a,b~1.5,n/a~NaN,2~-inf,NULL => [a DOUBLE, b BIGINT] [[1.5, null], [NaN, 2], [-Infinity, null]]
            a,b~NA,""~DE, => [a VARCHAR, b VARCHAR] [[NA, ], [DE, null]]
            a;b~1.234;2,5~12;1.000,25 => [a BIGINT, b DECIMAL(18,2)] [[1234, 2.50], [12, 1000.25]]
            a,b~"$1,23,456.50",12-~($3.00),5 => [a DECIMAL(18,2), b BIGINT] [[123456.50, -12], [-3.00, 5]]
            a,b~$1,1.2.3~\u20AC1,10.0.0.1 => [a VARCHAR, b VARCHAR] [[$1, 1.2.3], [\u20AC1, 10.0.0.1]]
            a,b~01/02/1970,13/01/1970 => [a DATE, b DATE] [[31, 12]]
            a,b,c~2. M\u00E4rz 1970,02-Jan-70,1970-01-01T01:00+01:00 => [a DATE, b DATE, c TIMESTAMPTZ] [[60, 1, 0]]
            a,b~00:00:01,1970-01-01 00:00:00.000000001 => [a TIME, b VARCHAR] [[1000000, 1970-01-01 00:00:00.000000001]]
            ,a,A,~0,x,y, => [column1 BIGINT, a VARCHAR, a_2 VARCHAR] [[0, x, y]]
            Account;123~Currency;EUR~~a;b;c~1;x;y => [a BIGINT, b VARCHAR, c VARCHAR] [[1, x, y]]
            Who,,What,~a,b,c,d~1,x,2,y => [a BIGINT, b VARCHAR, c BIGINT, d VARCHAR] [[1, x, 2, y]]
            name,2020,2021~x,1,2 => [name VARCHAR, 2020 BIGINT, 2021 BIGINT] [[x, 1, 2]]
            a,b => [a VARCHAR, b VARCHAR] []
            {"a":1,"z":"12"}~{"b":[1,null],"a":2.5,"c":{"x":[1.10]}} => [a DECIMAL(18,2), z VARCHAR, b BIGINT[], c VARCHAR] [[1.00, 12, null, null], [2.50, null, [1, null], {"x":[1.10]}]]
            {"count":1,"data":[{"a":true},]} => [a BOOLEAN] [[true]]
            """)
    void readsWhatLeavesNoDoubt(String file, String table) {
        assertThat(new MemoryTable().load(lines(file))).hasToString(table);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            a,d~1,01/02/1970 => Line 2, column d: '01/02/1970' => date-order=mdy => [[1, 1]]
            a,d~1,24-01-31 => Line 2, column d => date-order=ymd => [[1, 19753]]
            a;n~1;1.234 => Line 2, column n: '1.234' => decimal=comma => [[1, 1234]]
            a,n~1,"1,234" => Line 2, column n: '1,234' => decimal=point => [[1, 1234]]
            a,n~1,1.234~2,"1,5" => Line 2, column n => decimal=comma => [[1, 1234.00], [2, 1.50]]
            a,n~1,5.400~2,870 => Line 2, column n => decimal=comma => [[1, 5400], [2, 870]]
            1,x~2,y => Line 1 looks like data => header-line=0 => [[1, x], [2, y]]
            a,n~x,1~y,2~Total,3 => Line 4 looks like a row of totals => skip-last=1 => [[x, 1], [y, 2]]
            a,n~,kg~x,1~y,2 => Line 2 looks like a row of units => skip-first=1 => [[x, 1], [y, 2]]
            a,b,c~1,2,3~"x~y",2,3~4,5 => Line 5 has 2 fields where 3 were expected: nothing for column 'c' => short-rows=true => [[1, 2, 3], [x~y, 2, 3], [4, 5, null]]
            a,b~1,"x~2,y => Line 2, field 2 opens a quote => no-quotes=true => [[1, "x], [2, y]]
            a,b~1,"x" y => Line 2, field 2 has text after => no-quotes=true => [[1, "x" y]]
            name~Doe, Jo~Roe, Al => Line 2 has 2 fields => delimiter=tab => [[Doe, Jo], [Roe, Al]]
            """)
    void namesTheCauseAndTheOptionThatSettlesIt(String file, String cause, String option, String rows) {
        StreamhouseException refusal = refusal(new MemoryTable(), file);
        assertThat(refusal).hasMessageStartingWith(cause);
        assertThat(refusal.hint()).contains("--" + option.split("=")[0]);
        assertThat(new MemoryTable().load(lines(file), option).rows).hasToString(lines(rows));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            id,price~1,2~~x,3 => Line 4, column id: 'x' is not a number
            id,price~1,2.345 => Line 2, column price: '2.345' does not fit DECIMAL(5,2) exactly
            id,price~1,1000 => Line 2, column price: '1000' does not fit
            id~2147483648 => Line 2, column id: '2147483648' does not fit INTEGER
            id,first_day~1,2023-02-29 => Line 2, column first_day: '2023-02-29' is not a date
            id,first_day~1,13/01/2023~2,14/01/2023~3,01/15/2023 => Line 4, column first_day
            id,first_day~1,2023-02-01 10:00 => Line 2, column first_day: '2023-02-01 10:00' does not fit DATE
            id,price~1,2~2,3~4,5,~6,7 => Line 4 has 3 fields
            id,price~1,2~id,price => Line 3 repeats the header
            id,prize~1,2 => The table has no column for the file's column 2, 'prize'
            {"id":1}~{"id":2,}x => Line 2, character
            {"id":1}~{"id":2,"ID":3} => Line 2, character
            {"id":1}~{"id": => Line 2, character
            [{"id":1},~2] => Line 2, character
            [{"id":1},{"id":"x"}] => Line 1 (row 2), column id
            {"id":1}~{"id":[1]} => Line 2, column id: '[1]' is not a number
            """)
    void aBadRowNamesItsPlace(String file, String message) {
        MemoryTable table = MemoryTable.of("id INTEGER", "price DECIMAL(5,2)", "first_day DATE");
        assertThat(refusal(table, file)).hasMessageStartingWith(message);
    }

    @Test
    void aTableThatExistsGivesTheTypesAndTheNames() {
        MemoryTable table =
                MemoryTable.of("id VARCHAR", "firstDay DATE", "ok BOOLEAN", "tags SMALLINT[]", "other BLOB");
        assertThat(table.load("First Day;OK;ID;tags;remark\n02.01.1970;yes;1.50;[1,2];x", "ignore=remark"))
                .hasToString("[firstDay DATE, ok BOOLEAN, id VARCHAR, tags SMALLINT[]] [[1, true, 1.50, [1, 2]]]");
        assertThat(table.notes).containsExactly("The file has nothing for other.");
        assertThat(refusal(table, "id,ok~1,no", "key=ok")).hasMessage("The table exists, and has the key id");
    }

    @Test
    void theLastRowDecidesAsMuchAsTheFirst() {
        MemoryTable table =
                new MemoryTable().load("a,b,c,d\n" + "1,1,01/02/1970,1\n".repeat(5_000) + "1.5,oops,01/13/1970,01\n");
        assertThat(table.columns).containsExactly("a DECIMAL(18,2)", "b VARCHAR", "c DATE", "d VARCHAR");
        assertThat(table.rows.get(0)).hasToString("[1.00, 1, 1, 1]");
        assertThat(table.notes)
                .anyMatch(note -> note.startsWith("Column b: it is VARCHAR, since line 5002 has 'oops'"));
    }

    @Test
    void numbersBecomeDatesOnlyOnRequest() {
        assertThat(refusal(new MemoryTable(), "day~25570").hint()).contains("--type day=DATE", "--type day=BIGINT");
        assertThat(new MemoryTable().load("candidate\n25570").rows).hasToString("[[25570]]");
        assertThat(new MemoryTable().load("day,at\n19700102,25569.5", "type=day=date", "type=at=timestamp").rows)
                .hasToString("[[1, 43200000000]]");
    }

    @ParameterizedTest
    @CsvSource({
        "windows-1251, \u041C\u043E\u0441\u043A\u0432\u0430",
        "windows-1250, Wroc\u0142aw",
        "GBK, \u5317\u4EAC",
        "x-MacRoman, caf\u00E9",
        "Shift_JIS, \u6771\u4EAC"
    })
    void anotherEncodingIsNotTakenForTheWesternOne(String encoding, String city) {
        byte[] file = ("id,city\n1,x\n2," + city).getBytes(Charset.forName(encoding));
        assertThat(catchThrowableOfType(StreamhouseException.class, () -> new MemoryTable().load(file)))
                .hasMessageStartingWith("Line 3 is not UTF-8");
        assertThat(new MemoryTable().load(file, "encoding=" + encoding).rows.get(1))
                .containsExactly(2L, city);
    }

    @Test
    void oneBadByteDoesNotTurnUtf8IntoWindowsText() {
        byte[] file = "id,city\n1,K\u00F6ln\n2,x".getBytes(UTF_8);
        file[file.length - 1] = (byte) 0xE9;
        assertThat(catchThrowableOfType(StreamhouseException.class, () -> new MemoryTable().load(file)))
                .hasMessageStartingWith("Line 3 is not UTF-8");
    }

    @Test
    void rowsAndColumnsAreBounded() {
        String huge = "x".repeat(Records.MAX_ROW_CHARACTERS + 1);
        assertThat(refusal(new MemoryTable(), "a,b~1," + huge)).hasMessageStartingWith("Line 2, field 2 is too long");
        assertThat(refusal(new MemoryTable(), "{\"a\":\"" + huge + "\"}")).hasMessageStartingWith("Line 1");
        assertThat(refusal(new MemoryTable(), "{\"a\":" + "[".repeat(10_000))).hasMessageStartingWith("Line 1");
        assertThat(refusal(new MemoryTable(), "a,".repeat(Records.MAX_COLUMNS + 1)))
                .hasMessageContaining("1000 columns");
        assertThat(refusal(new MemoryTable(), "")).hasMessage("The file is empty");
    }

    private static StreamhouseException refusal(MemoryTable table, String file, String... options) {
        return catchThrowableOfType(StreamhouseException.class, () -> table.load(lines(file), options));
    }

    private static String lines(String text) {
        return text.replace('~', '\n');
    }
}
