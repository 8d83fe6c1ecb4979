"""One offline page about a table. It has no script and loads nothing."""
