"""lossbench against its peers. Run it with `make bench`; docs/performance.md has the method and the figures."""
