"""The rows, read out: as tables, as SQL, and as answers to "why"."""
