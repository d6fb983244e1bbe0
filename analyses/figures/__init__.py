"""Every figure and table, from the committed results and the shipped models."""
