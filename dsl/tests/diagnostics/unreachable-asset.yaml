name: a
version: 1
tools:
  show:
    description: Show.
    ui: parts/view.html
