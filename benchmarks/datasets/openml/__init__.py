"""Tables from OpenML."""
