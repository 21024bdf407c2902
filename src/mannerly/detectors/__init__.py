"""Each detector looks at one side of a message and returns findings."""
