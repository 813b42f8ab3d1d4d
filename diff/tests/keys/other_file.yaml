tools:
  included: {description: Comes from another file.}
