name: a
version: 1
errors:
  locked: {description: Locked., link: /unlock}
tools:
  show:
    description: Show.
    meta: {ui: {}}
    ui:
      file: parts/view.html
      visibility: [user]
      permissions: [camara]
      csp: {connectDomains: [example.com, 'https://example.com/api', "https://a.example; script-src *"]}
  move:
    description: Move.
    ui: {visibility: [], prefersBorder: true}
resources:
  show_view: {uri: 'a://b', text: Taken.}
