"""Calling a task's own code, under the guard that a reading has."""
