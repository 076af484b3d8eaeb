"""Work that leaves or joins a workspace: exports, merges, comparisons and backups."""
