"""Evaluators that users declare in TOML: the kinds of check, and reading and writing rule files."""
