"""From a file to batches of evaluated cases: plan, mapping, evaluation and worker processes."""
