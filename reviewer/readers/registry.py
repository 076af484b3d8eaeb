"""The formats that can be read."""

FORMATS = {"jsonl": "JSON Lines", "json": "JSON", "text": "Plain text"}
SUFFIXES = (".jsonl", ".ndjson", ".json", ".txt")
