name: demo
version: 1.0.0
instructions: |
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
  Search before you open a ticket; most problems already have one, and its answer is there.
tools:
  ping:
    description: Answer.
