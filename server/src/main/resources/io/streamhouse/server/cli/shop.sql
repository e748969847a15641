-- The demo's shop. Every transaction keeps two sums equal across tables:
-- what was ordered is what was paid, and what was received is either in stock or sold.

CREATE TABLE products (
  id integer PRIMARY KEY,
  name text NOT NULL,
  price numeric(10, 2) NOT NULL
);
CREATE TABLE stock (
  product_id integer PRIMARY KEY REFERENCES products,
  received bigint NOT NULL,
  on_hand bigint NOT NULL CHECK (on_hand >= 0)
);
CREATE TABLE orders (
  id bigserial PRIMARY KEY,
  product_id integer NOT NULL,
  quantity integer NOT NULL,
  total numeric(12, 2) NOT NULL,
  status text NOT NULL,
  placed_at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE payments (
  id bigserial PRIMARY KEY,
  order_id bigint NOT NULL,
  amount numeric(12, 2) NOT NULL,
  paid_at timestamptz NOT NULL DEFAULT now()
);

INSERT INTO products
SELECT row_number() OVER (), material || ' ' || thing, round((5 + random() * 95)::numeric, 2)
FROM unnest(ARRAY['Oak', 'Steel', 'Glass', 'Copper', 'Bamboo']) material,
     unnest(ARRAY['lamp', 'bowl', 'shelf', 'clock', 'stool', 'vase', 'tray', 'frame']) thing;

INSERT INTO orders (product_id, quantity, total, status, placed_at)
SELECT products.id, 1 + n % 3, price * (1 + n % 3), 'shipped', now() - (50000 - n) * interval '1 minute'
FROM generate_series(1, 50000) n JOIN products ON products.id = 1 + n % 40
ORDER BY n;

INSERT INTO payments (order_id, amount, paid_at) SELECT id, total, placed_at FROM orders;
INSERT INTO stock SELECT product_id, sum(quantity) + 100, 100 FROM orders GROUP BY product_id;
CREATE INDEX ON payments (order_id);
ANALYZE;

CREATE FUNCTION sell(sale bigint, units integer) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  item products;
BEGIN
  SELECT products.* INTO item FROM orders JOIN products ON products.id = product_id WHERE orders.id = sale;
  IF FOUND THEN
    UPDATE orders SET quantity = quantity + units, total = total + units * item.price WHERE id = sale;
    INSERT INTO payments (order_id, amount) VALUES (sale, units * item.price);
    UPDATE stock SET received = received + 100, on_hand = on_hand + 100 WHERE product_id = item.id AND on_hand < units;
    UPDATE stock SET on_hand = on_hand - units WHERE product_id = item.id;
  END IF;
END $$;

CREATE FUNCTION cancel(sale bigint) RETURNS void LANGUAGE sql AS $$
  DELETE FROM payments WHERE order_id = sale;
  WITH gone AS (DELETE FROM orders WHERE id = sale RETURNING product_id, quantity)
  UPDATE stock SET on_hand = on_hand + gone.quantity FROM gone WHERE stock.product_id = gone.product_id;
$$;

-- One customer's transaction.
CREATE FUNCTION trade() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  choice double precision := random();
  sale bigint := (SELECT max(id) FROM orders) - floor(random() * 200);
BEGIN
  IF choice < 0.6 THEN
    INSERT INTO orders (product_id, quantity, total, status)
    VALUES (1 + floor(random() * random() * 40), 0, 0, 'paid') RETURNING id INTO sale;
    PERFORM sell(sale, 1 + floor(random() * 4)::integer);
    -- The shop stays bounded however long the demo runs.
    PERFORM cancel(sale - 500000);
  ELSIF choice < 0.85 THEN
    UPDATE orders SET status = 'shipped' WHERE id = sale;
  ELSIF choice < 0.95 THEN
    PERFORM sell(sale, 1);
  ELSE
    PERFORM cancel(sale);
  END IF;
END $$;
