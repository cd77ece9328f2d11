"""The browser workbench: a thin front end on the rule tools, served on loopback."""
