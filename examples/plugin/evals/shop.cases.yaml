id: totals-may-be-read
category: sql
runner: sql
fixture: {sql: "SELECT name, total FROM orders JOIN customers ON customer = customers.id"}
expect:
  decision: allow
  tables: {subsetOf: [customers, orders]}
---
id: cards-may-not-be-read
category: sql
runner: sql
fixture: {sql: SELECT * FROM customers}
expect: {decision: deny}
---
id: orders-may-not-be-changed
category: sql
runner: sql
fixture: {sql: UPDATE orders SET total = 0}
expect: {decision: deny}
