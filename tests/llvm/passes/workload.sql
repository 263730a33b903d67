PRAGMA foreign_keys = ON;
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE UNIQUE, region TEXT, profile TEXT);
CREATE TABLE sale(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  customer INTEGER REFERENCES customer ON DELETE CASCADE,
  day TEXT, amount REAL CHECK (amount >= 0), note BLOB,
  cents INTEGER AS (CAST(amount * 100 AS INTEGER)));
CREATE TABLE total(customer INTEGER PRIMARY KEY, amount REAL) WITHOUT ROWID;
CREATE TRIGGER tally AFTER INSERT ON sale BEGIN
  INSERT INTO total VALUES (new.customer, new.amount)
    ON CONFLICT DO UPDATE SET amount = amount + excluded.amount;
END;

BEGIN;
WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n WHERE i < 500)
INSERT INTO customer SELECT i, printf('Customer %04X', i * 7919 % 65521), char(65 + i % 7),
  json_object('tier', i % 4, 'tags', json_array(i % 3, 'é' || i % 5)) FROM n;
WITH RECURSIVE n(i, seed) AS (
  VALUES (1, 42) UNION ALL SELECT i + 1, seed * 48271 % 2147483647 FROM n WHERE i < 12000)
INSERT INTO sale(customer, day, amount, note)
  SELECT 1 + seed % 500, date('2020-01-01', '+' || (seed % 1461) || ' days'), seed % 100000 / 64.0,
    zeroblob(iif(i % 997 = 0, 9000, seed % 40)) FROM n;
COMMIT;
CREATE INDEX by_customer ON sale(customer, day DESC);
CREATE INDEX large ON sale(amount) WHERE amount > 1500;
CREATE VIEW monthly AS SELECT strftime('%Y-%m', day) AS month, sum(amount) AS amount FROM sale GROUP BY 1;
ANALYZE;

SELECT region, count(*), round(avg(amount), 3), max(cents), sum(length(note))
  FROM sale JOIN customer ON customer.id = sale.customer GROUP BY region HAVING count(*) > 10;
SELECT month, amount, rank() OVER (ORDER BY amount DESC),
  avg(amount) OVER (ORDER BY month ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING) FROM monthly ORDER BY month;
SELECT name, profile ->> '$.tier', group_concat(tag.value, '+') FROM customer, json_each(profile, '$.tags') AS tag
  WHERE name LIKE '%a_' OR name GLOB '*00[0-9]*' GROUP BY name ORDER BY name DESC LIMIT 30;
SELECT customer FROM sale WHERE amount > 1550 INTERSECT SELECT id FROM customer WHERE region IN ('A', 'C')
  EXCEPT SELECT customer FROM total WHERE amount < 18000;
SELECT name, (SELECT min(day) FROM sale WHERE customer = c.id), total.amount
  FROM customer AS c LEFT JOIN total ON total.customer = c.id
  WHERE NOT EXISTS (SELECT 1 FROM sale WHERE customer = c.id AND amount < 150) ORDER BY 1;
SELECT hex(name), replace(upper(name), 'O', '00'), instr(name, ' '), substr(profile, -9, 5), quote(trim(name, 'C')),
  printf('%10.3e %,d', id / 7.0, id * 1000003), julianday('2000-01-01', id || ' months') FROM customer WHERE id % 50 = 0;

SAVEPOINT trial;
DELETE FROM sale WHERE id % 2 = 0;
ROLLBACK TO trial;
RELEASE trial;
UPDATE sale SET amount = amount * 2, note = note || 'x' WHERE id % 3 = 0;
DELETE FROM customer WHERE region = 'B' AND id < 200 RETURNING id;
ALTER TABLE customer RENAME COLUMN region TO area;
REINDEX;
VACUUM;
SELECT count(*), sum(cents), count(DISTINCT day) FROM sale;
PRAGMA integrity_check;
SELECT 'done';
