"""Spreadsheets. A cell gives the text that a person would read in it."""
