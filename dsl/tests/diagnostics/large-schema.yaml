name: demo
version: 1.0.0
tools:
  huge: {description: The test says that this tool's schema is large.}
