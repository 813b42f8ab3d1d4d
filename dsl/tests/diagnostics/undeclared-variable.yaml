name: demo
version: 1.0.0
prompts:
  ask:
    arguments: {topic: string}
    messages:
      - role: user
        text: |
          Set the tone for {{ topc }}.
          {% if tone %}Politely.{% endif %}
