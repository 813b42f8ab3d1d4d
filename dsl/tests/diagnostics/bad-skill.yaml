name: a
version: 1
skills: [parts/refunds, parts/view.html, parts]
