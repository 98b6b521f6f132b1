"""Usage examples, a module per topic. The tests run each one."""
