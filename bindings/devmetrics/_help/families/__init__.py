"""The text of each metric's help, in one module for each family of definitions."""
