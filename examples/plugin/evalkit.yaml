plugins: [evalkit_sqlite]
cases: [evals]
target: shop
targets:
  shop: {type: sqlite, setup: shop.sql, authorizer: shop.py}
