# The page's message is what a real mistake gives.
cat >design.yaml <<'YAML'
name: notes
version: 1.0.0
tools:
  search:
    description: Search the notes.
    input:
      tags: Vec<String>
YAML
fails mcp-gen design.yaml | has "$(block diagnostics.text)"

block warnings.yaml >design.yaml
mcp-gen lint design.yaml --deny-warnings | has notes.search
