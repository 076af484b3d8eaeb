"""All SQL. A workspace is one SQLite file; docs/architecture.md describes its tables."""
