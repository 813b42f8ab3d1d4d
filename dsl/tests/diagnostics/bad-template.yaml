name: demo
version: 1.0.0
prompts:
  ask:
    arguments: {topic: string}
    messages:
      - role: user
        text: |
          First line.
          About {{ topic | }}.
      - role: user
        text: |
          {{ topic | shout }}
      - role: user
        text: |
          {{ topic.upper() }}
      - role: user
        text: |
          {% include 'other' %}
errors:
  denied:
    description: The key {{ key }} is wrong.
    fields:
      key: {type: string, sensitive: true}
