"""The course as a static website: plain pages, with Python in the learner's browser."""
