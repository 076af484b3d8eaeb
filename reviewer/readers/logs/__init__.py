"""Other tools' logs: for each, a test that recognises a record, and what the record says."""
