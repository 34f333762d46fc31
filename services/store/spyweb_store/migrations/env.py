"""Alembic's entry point. It runs on the connection, and in the transaction, that `migrate` has."""

from alembic import context

from spyweb_store.migrations import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
