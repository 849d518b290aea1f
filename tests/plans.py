"""How the database would answer the queries that some work makes."""

from django.db import connection


def plan_of(sql):
    explain = "EXPLAIN" if connection.vendor == "postgresql" else "EXPLAIN QUERY PLAN"
    with connection.cursor() as cursor:
        cursor.execute(f"{explain} {sql}")
        return "\n".join(row[-1] for row in cursor.fetchall())


def analyze():
    """As autovacuum would. The app keeps no statistics on SQLite."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")
