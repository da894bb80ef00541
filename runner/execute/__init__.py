"""Running a plan: the sweep, its pools and its spool."""
