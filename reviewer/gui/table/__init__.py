"""The table of cases, which holds ids and fetches rows as they come into view."""
