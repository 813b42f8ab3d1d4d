```yaml
name: demo
version: 1.0.0
tools:
  ping:
    description: Answer.
```
