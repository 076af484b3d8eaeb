"""The logs of other tools. Each module recognises one tool's records and finds their answers."""
