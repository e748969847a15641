-- Card fraud, seen as it happens. Run it with: streamhouse sql -f sql/examples/fraud.sql
-- A few seconds later: streamhouse sql -e 'FROM cards.probed; FROM cards.unconfirmed'

CREATE SCHEMA cards;
USE cards;

-- Terminals may be up to five seconds behind each other.
CREATE STREAM events (card TEXT, kind TEXT, amount DECIMAL(12, 2), made_at TIMESTAMP)
    WITH (event_time = 'made_at', lateness = '5s');

CREATE FUNCTION cards.is_tiny(amount DECIMAL(12, 2)) RETURNS BOOLEAN AS amount < 2;

-- A thief tries a card with several tiny payments, and then spends.
CREATE STREAM probed AS
SELECT * FROM events MATCH_RECOGNIZE (
    PARTITION BY card
    ORDER BY made_at
    MEASURES count(probe.amount) AS probes, spend.amount AS spent, MATCH_ROWTIME() AS spent_at
    AFTER MATCH SKIP PAST LAST ROW
    PATTERN (probe{2,} spend) WITHIN INTERVAL '10' MINUTE
    DEFINE
        probe AS probe.kind = 'payment' AND is_tiny(probe.amount),
        spend AS spend.kind = 'payment' AND spend.amount >= 500);

-- A new device, then a payment, and the holder does not confirm it within five minutes.
CREATE STREAM unconfirmed AS
SELECT * FROM events MATCH_RECOGNIZE (
    PARTITION BY card
    ORDER BY made_at
    MEASURES payment.amount AS spent, payment.made_at AS spent_at
    PATTERN (device payment) WITHIN INTERVAL '1' HOUR
    NOT FOLLOWED BY confirmation WITHIN INTERVAL '5' MINUTE
    DEFINE
        device AS device.kind = 'new device',
        payment AS payment.kind = 'payment',
        confirmation AS confirmation.kind = 'confirmation');

INSERT INTO events VALUES
    ('ada',   'payment',        1.00, '2031-05-06 10:00:00'),
    ('bruno', 'payment',        1.50, '2031-05-06 10:00:10'),
    ('ada',   'payment',      900.00, '2031-05-06 10:00:42'),
    ('ada',   'payment',        0.99, '2031-05-06 10:00:40'),   -- out of order, within the lateness
    ('bruno', 'payment',      700.00, '2031-05-06 10:01:00'),   -- one tiny payment is no pattern
    ('chen',  'new device',     NULL, '2031-05-06 10:02:00'),
    ('dara',  'new device',     NULL, '2031-05-06 10:02:30'),
    ('chen',  'payment',      250.00, '2031-05-06 10:03:00'),
    ('dara',  'payment',      310.00, '2031-05-06 10:03:30'),
    ('chen',  'confirmation',   NULL, '2031-05-06 10:04:00'),
    ('bruno', 'payment',       12.00, '2031-05-06 10:08:30');   -- the last event: dara's time runs out in the silence after it
