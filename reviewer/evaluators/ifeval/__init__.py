"""IFEval’s instructions, run without its code."""
