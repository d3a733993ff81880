"""The repairs of the course, in one module for each lesson."""
