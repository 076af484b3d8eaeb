"""From files to evaluated cases: sources, fields, batches, checks and imports."""
