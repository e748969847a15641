package io.streamhouse.connectors.cdc.egress;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.streamhouse.catalog.StreamhouseException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Addresses are only data here: nothing is looked up or sent. */
class AllowedHostsTest {
    /** A dash stands for a lookup that must not happen. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                         | db.example       | 5432 | -                         | not on
            db.example                 | DB.example       | 5432 | 203.0.113.9 10.1.2.3      | allowed
            db.example                 | db.example       | 5433 | -                         | not on
            db.example:*               | db.example       | 1    | 203.0.113.9               | allowed
            db.example                 | mydb.example     | 5432 | -                         | not on
            db.example                 | db.example       | 5432 | 203.0.113.9 127.0.0.1     | local
            db.example                 | db.example       | 5432 | 0.0.0.0                   | local
            db.example                 | db.example       | 5432 | 169.254.7.7               | local
            db.example                 | db.example       | 5432 | [::1]                     | local
            db.example                 | db.example       | 5432 | [::]                      | local
            db.example                 | db.example       | 5432 | [fe80::7]                 | local
            db.example                 | db.example       | 5432 | [::ffff:127.0.0.1]        | local
            db.example                 | db.example       | 5432 | [64:ff9b::7f00:1]         | local
            db.example 127.0.0.1       | db.example       | 5432 | 127.0.0.1                 | allowed
            db.example 127.0.0.1:9     | db.example       | 5432 | 127.0.0.1                 | local
            db.example 0.0.0.0/0       | db.example       | 5432 | 127.0.0.1                 | local
            localhost                  | localhost        | 5432 | 127.0.0.1 [::1]           | allowed
            localhost                  | localhost        | 5432 | 169.254.7.7               | local
            localhost                  | 127.0.0.1        | 5432 | -                         | not on
            *.team.example             | a.b.team.example | 5432 | 203.0.113.9               | allowed
            *.team.example             | team.example     | 5432 | -                         | not on
            *.team.example             | myteam.example   | 5432 | -                         | not on
            *.team.example             | a.team.example   | 5432 | 10.1.2.3                  | private
            *.team.example             | a.team.example   | 5432 | [fd12::7]                 | private
            *.team.example             | a.team.example   | 5432 | 127.0.0.1                 | local
            *.team.example 10.1.0.0/16 | a.team.example   | 5432 | 10.1.2.3                  | allowed
            10.1.0.0/16                | db.example       | 5432 | -                         | not on
            10.1.0.0/17:*              | 10.1.127.3       | 7    | -                         | allowed
            10.1.0.0/17:*              | 10.1.128.3       | 7    | -                         | not on
            0.0.0.0/0                  | 169.254.7.7      | 5432 | -                         | not on
            0.0.0.0/0                  | [2001:db8::7]    | 5432 | -                         | not on
            [2001:db8::]/32            | 2001:DB8:0::7    | 5432 | -                         | allowed
            127.0.0.1                  | 2130706433       | 5432 | -                         | not on
            127.0.0.1                  | 127.1            | 5432 | -                         | not on
            """)
    void judgesTheHostAndEveryAddress(String list, String host, int port, String addresses, String verdict)
            throws UnknownHostException {
        Resolver resolver = name -> {
            assertThat(addresses).as("a lookup of " + name).isNotEqualTo("-");
            return Stream.of(addresses.split(" "))
                    .map(each -> Addresses.literal(each).orElseThrow())
                    .toArray(InetAddress[]::new);
        };
        String outcome = "allowed";
        try {
            AllowedHosts.parse("key", list).require(new AllowedHosts.Destination(host, port, 5432), resolver);
        } catch (StreamhouseException e) {
            outcome = e.getMessage();
        }
        assertThat(outcome).contains(verdict.equals("allowed") ? verdict : " " + verdict + " ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "*",
                "*.example",
                "*.0.0.1",
                "https://a.example",
                "a.example/path",
                "a.example/8",
                "a.*.example",
                "a.example:0",
                "10.0.0.0/33",
                "[abc]"
            })
    void refusesAnEntryThatIsNoHost(String entry) {
        assertThatThrownBy(() -> AllowedHosts.parse("key", "good.example, " + entry))
                .hasMessageContaining("Entry 2 of key");
    }
}
