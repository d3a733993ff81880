"""A whole DAGs folder: each file explained, and its DAGs checked against each other."""
