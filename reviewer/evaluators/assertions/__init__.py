"""The assertions of promptfoo’s tests, run without promptfoo."""
