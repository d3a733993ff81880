"""What a value that airtime had to assume can change, judged from the text of the files.

A file is read with one value only, so the reading cannot show this. outline.py lists where each
name is used, and reach.py follows the value from there.
"""
