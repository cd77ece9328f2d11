"""Published studies, run again: a study declares its runs, and makes tables of their results."""
