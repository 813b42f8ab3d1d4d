include: [first.yaml]
