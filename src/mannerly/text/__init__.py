"""A message as its readers see it, with offsets back to what was typed."""
