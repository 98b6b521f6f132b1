"""Speed, memory and error rates, against their targets. docs/performance.md holds the figures."""
