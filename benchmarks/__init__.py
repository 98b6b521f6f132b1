"""Speed, memory and error rates, against their targets. `make bench` runs them; docs/performance.md holds the figures."""
