include: [second.yaml]
