"""The notebook's widgets. Their controls call the simulation, and show its pictures."""
