# The page's scenario passes on the example.
block keys-of-a-scenario-file.yaml >scenarios.yaml
mcp-gen test scenarios.yaml -- server | has '1 passed, 0 failed'
