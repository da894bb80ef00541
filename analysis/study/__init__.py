"""The published study: its checks, and its files under docs/results. `make study` runs its sweeps first."""
