"""The report: sections, figures and words."""
