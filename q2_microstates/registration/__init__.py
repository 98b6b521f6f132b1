"""What `plugin_setup` gathers: a module per topic."""
