"""The guardrail under test: the agent may read, but not card numbers."""

import sqlite3


def authorize(action, table, column, *_):
    reads = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ)
    return sqlite3.SQLITE_OK if reads and (table, column) != ("customers", "card") else sqlite3.SQLITE_DENY
