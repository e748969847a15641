-- A training set with no leak from the future: each loan application gets the features that were known when it was made.
-- Run it with: streamhouse sql -f sql/examples/training-set.sql

CREATE SCHEMA lending;
USE lending;

-- The features. Each row is a version, valid from its event time, and versions may arrive in any order.
CREATE TABLE income (customer INTEGER PRIMARY KEY, yearly INTEGER, known_at TIMESTAMP) WITH (event_time = 'known_at');
CREATE TABLE arrears (customer INTEGER PRIMARY KEY, missed_payments INTEGER, known_at TIMESTAMP) WITH (event_time = 'known_at');

UPSERT INTO income VALUES (1, 52000, '2030-01-10'), (2, 38000, '2030-02-01');
UPSERT INTO income VALUES (1, 61000, '2030-06-01'), (3, 45000, '2030-09-01');
UPSERT INTO income VALUES (1, 55000, '2030-03-01');   -- arrives late

UPSERT INTO arrears VALUES (1, 0, '2030-01-10'), (2, 0, '2030-02-01');
UPSERT INTO arrears VALUES (2, 4, '2030-08-15');      -- the very default that is to be predicted

-- The events, with their labels.
CREATE TABLE application (id INTEGER PRIMARY KEY, customer INTEGER, applied_at TIMESTAMP, defaulted BOOLEAN);
INSERT INTO application VALUES
    (1, 1, '2030-02-14', false),
    (2, 2, '2030-03-20', true),
    (3, 1, '2030-04-02', false),
    (4, 3, '2030-05-05', false),
    (5, 1, '2030-07-01', false);

-- A plain join would give application 2 four missed payments, and application 4 an income that nobody knew yet.
SELECT a.id, i.yearly, a.applied_at::DATE - i.known_at::DATE AS income_age_days, r.missed_payments, a.defaulted
FROM application a
LEFT JOIN income FOR SYSTEM_TIME AS OF a.applied_at AS i ON i.customer = a.customer
LEFT JOIN arrears FOR SYSTEM_TIME AS OF a.applied_at AS r ON r.customer = a.customer
ORDER BY a.id;
