"""Random scenarios, one module for each kind."""
