"""The course as a static website: JupyterLite, with Python in the learner's browser."""
