"""The sliders over a DAG file, and the model that they move."""
