"""The use cases: load, evaluate, browse, decide and export."""
