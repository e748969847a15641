-- What the manual's examples take for granted, by page, and what removes their traces.

-- before postgres
CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int, status text, total numeric(12, 2), day date, placed_at timestamptz);
CREATE TABLE customer (id int PRIMARY KEY, store_id int, name text, email text);
CREATE TABLE customers (id int PRIMARY KEY, country text, region text);
CREATE TABLE prices (id int PRIMARY KEY, price numeric(12, 2));
CREATE TABLE sessions (id int PRIMARY KEY);
INSERT INTO orders VALUES (42, 1, 'new', 9.5, current_date, now()), (43, 2, 'paid', 20, current_date, now());
INSERT INTO customer VALUES (1, 1, 'Ada', 'ada@example.com');
INSERT INTO customers VALUES (1, 'UK', 'Europe'), (2, 'US', 'America');
INSERT INTO prices VALUES (1, 9.5);

-- before mysql
CREATE TABLE orders (id bigint PRIMARY KEY);

-- after each
DROP SCHEMA IF EXISTS app CASCADE;
DROP SCHEMA IF EXISTS ops CASCADE;
DROP SCHEMA IF EXISTS reports CASCADE;
DROP SOURCE IF EXISTS web;

-- before docs/flink.md
CREATE SCHEMA app;
CREATE TABLE app.totals (customer_id INT PRIMARY KEY, total DECIMAL(38, 2));

-- before docs/flink-streaming.md docs/time-travel.md
CREATE SCHEMA app;
CREATE STREAM app.clicks (id BIGINT, product_id INT, clicked_at TIMESTAMPTZ) WITH (event_time = 'clicked_at');

-- before docs/time-travel.md
CREATE TABLE app.employee (id INT PRIMARY KEY, dept INT, since TIMESTAMP) WITH (event_time = 'since');
CREATE TABLE app.department (dept INT PRIMARY KEY, since TIMESTAMP) WITH (event_time = 'since');

-- before docs/reflexes.md
CREATE SCHEMA ops;
CREATE STREAM ops.metrics (host TEXT, cpu DOUBLE);
CREATE STREAM ops.beats (host TEXT);

-- after docs/security.md
DROP MASK IF EXISTS stars;
DROP ROW FILTER IF EXISTS own ON shop.customer;
DROP USER IF EXISTS ann;
DROP ROLE IF EXISTS analyst;

-- before docs/streaming-sql.md
CREATE SCHEMA app;
CREATE STREAM app.buys (visitor TEXT, item INT, total DECIMAL(12, 2), seen TIMESTAMP) WITH (event_time = 'seen');

-- before docs/promql.md
CREATE SCHEMA IF NOT EXISTS metrics;
CREATE TABLE metrics.cluster (name VARCHAR, labels VARCHAR, time TIMESTAMPTZ, value DOUBLE, PRIMARY KEY (name, labels, time))
  WITH (metric_time = 'time', metric_value = 'value', metric_name = 'name', metric_label_set = 'labels');
CREATE SCHEMA plant;
CREATE TABLE plant.readings (taken_at TIMESTAMPTZ, site VARCHAR, sensor INT, celsius DOUBLE, bar DOUBLE);

-- after docs/promql.md
DROP TABLE metrics.cluster;
DROP SCHEMA plant CASCADE;
