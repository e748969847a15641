-- A missed heartbeat: an alert for each host that falls silent, even if nothing else ever arrives.
-- Run it with: streamhouse sql -f sql/examples/missed-heartbeat.sql
-- Then watch:  streamhouse sql -e 'SUBSCRIBE SELECT host, fired_at FROM fleet.alerts'

CREATE SCHEMA fleet;
USE fleet;

CREATE STREAM beats (host TEXT NOT NULL, load DOUBLE) WITH (retention = '1d');

-- The reflex creates fleet.alerts. Each alert has the host's last beat.
-- A host that keeps coming and going is reported at most once in five minutes.
CREATE REFLEX silent_host ON beats PARTITION BY host
WHEN ABSENT FOR '3s'
THEN INSERT INTO alerts
SUPPRESS FOR '5m';

INSERT INTO beats VALUES ('db-1', 0.4), ('db-1', 7.9), ('web-1', 0.2);

-- Both hosts are reported three seconds from now, unless they beat again.
