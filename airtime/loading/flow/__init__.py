"""What a value that airtime had to assume can change, judged from the text of the files.

A file is read with one value only, so the reading cannot show this. outline.py lists where each
name is used, following.py follows the value from there, and makers.py knows the calls that make
DAGs and tasks. reach.py has the questions that a reading asks.
"""
