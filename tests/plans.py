"""The statements that some work sends to the database, and how the database answers them."""

from contextlib import contextmanager
from dataclasses import dataclass

from django.db import connection


@dataclass
class Statement:
    sql: str
    parameters: object
    plan: str = ""


@contextmanager
def recorded_statements():
    """Each one as it runs in production: on its own cursor, and with its own parameters.

    PostgreSQL reports the plan that it used, which for a prepared statement is the one it kept.
    """
    statements, on_postgresql = [], connection.vendor == "postgresql"

    def record(execute, sql, parameters, many, context):
        if not sql.startswith("BEGIN"):
            statements.append(Statement(sql, parameters))
        return execute(sql, parameters, many, context)

    def add_plan(notice):
        # A prepared statement reports only when the next one starts, so it is found by its text.
        query, _, plan = notice.message_primary.partition("Query Text: ")[2].partition("\n")
        for each in statements:
            if not each.plan and all(part in query for part in each.sql.split("%s")):
                each.plan = plan
                return

    if on_postgresql:
        _run("LOAD 'auto_explain'", "SET auto_explain.log_level = notice")
        _run("SET auto_explain.log_min_duration = 0")
        connection.connection.add_notice_handler(add_plan)
    with connection.execute_wrapper(record):
        yield statements
    if on_postgresql:
        connection.connection.remove_notice_handler(add_plan)
        _run("SET auto_explain.log_min_duration = -1")
        return
    with connection.cursor() as cursor:
        for each in statements:
            if each.sql.startswith("SELECT"):
                cursor.execute(f"EXPLAIN QUERY PLAN {each.sql}", each.parameters)
                each.plan = "\n".join(row[-1] for row in cursor.fetchall())


def analyze():
    """As autovacuum would. The app keeps no statistics on SQLite."""
    if connection.vendor == "postgresql":
        _run("ANALYZE")


def _run(*statements):
    with connection.cursor() as cursor:
        for each in statements:
            cursor.execute(each)
