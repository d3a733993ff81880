"""The content of the course: its lessons, their exercises, and the misconceptions they test."""
