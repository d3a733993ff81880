"""What there is: the definitions of DAGs and tasks, and the rows of the metadata database."""
