"""The one door to the simulator: its steps, its undo, and its views."""
