name: demo
version: 1.0.0
tools:
  notes.search: {description: Search.}
  search_every_note_in_every_folder_by_its_title: {description: Search.}
  allowed.name: {description: Search., allow: [tool-name]}
