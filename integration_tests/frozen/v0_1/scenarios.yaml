# Every construct of the scenario format of mcp-gen 0.1, against every operation of the design.
x-scalars: &scalars
  {string: a, boolean: true, integer: -1, number: 1.5, i8: -8, i16: -16, i32: -32, i64: -64, u8: 8, u16: 16, u32: 32,
   u64: 64, usize: 1, f32: 0.5, f64: 0.25, uuid: 67e55044-10b1-426f-9247-bb680e5fe0c8, date: '2026-07-28',
   datetime: '2026-07-28T10:00:00Z', decimal: '1.10', bytes: AP8=, any: [null], array: [1], map: {a: true}}
x-checked: &checked
  {label: brass, word: 'yes', email: a@example.com, uri: 'a:b', hostname: example.com, ipv4: 192.0.2.1, ipv6: '::1',
   uuid: 67e55044-10b1-426f-9247-bb680e5fe0c8, day: '2026-07-28', instant: '2026-07-28T10:00:00Z', even: 4, share: 0.5,
   list: [1, 2], table: {a: tin}, speed: very-fast, level: -1, owner: null, secret: s, type: t, 2fa: true,
   point: [1, a], size: {width: 3}, filter: {op: not, of: {op: sized, depth: 2}}, target: '@ada',
   event: {name: e, more: 1}, digits: '42', offset: -0.5, photo: AP8=, engraving: AP8=,
   receipt: {paid: '2026-07-28T10:00:00Z', price: '1.10'}}

scenarios:
  - name: values come back as they went
    steps:
      - {call: scalars, with: *scalars, expect: {result: {structuredContent: {$exact: *scalars}}}}
      - {call: checked, with: *checked, expect: {result: {structuredContent: {$exact: *checked}}}}
      - call: checked
        with: {even: '4'}
        expect: {result: {structuredContent: {even: 4, speed: slow, owner: {$absent: true}, photo: {$absent: true}}}}
      - {call: unpack, with: {a: AP8=, b: AQ==}, expect: {result: {structuredContent: {result: [AP8=, AQ==]}}}}

  - name: each constraint is enforced
    steps:
      - call: checked
        with: {label: ''}
        expect: {error: {code: -32602, data: {violations: {$contains: {path: /label, rule: minLength}}}}}
      - {call: checked, with: {label: copper}, expect: {invalid: /label}}
      - {call: checked, with: {label: TIN}, expect: {invalid: /label}}
      - {call: checked, with: {word: nope}, expect: {invalid: /word}}
      - {call: checked, with: {digits: "\u0664"}, expect: {invalid: /digits}}
      - {call: checked, with: {email: x}, expect: {invalid: /email}}
      - {call: checked, with: {uri: x}, expect: {invalid: /uri}}
      - {call: checked, with: {hostname: '-'}, expect: {invalid: /hostname}}
      - {call: checked, with: {ipv4: x}, expect: {invalid: /ipv4}}
      - {call: checked, with: {ipv6: x}, expect: {invalid: /ipv6}}
      - {call: checked, with: {uuid: x}, expect: {invalid: /uuid}}
      - {call: checked, with: {day: x}, expect: {invalid: /day}}
      - {call: checked, with: {instant: x}, expect: {invalid: /instant}}
      - {call: checked, with: {even: 0}, expect: {invalid: /even}}
      - {call: checked, with: {even: 3}, expect: {invalid: /even}}
      - {call: checked, with: {even: 12}, expect: {invalid: /even}}
      - {call: checked, with: {share: 0}, expect: {invalid: /share}}
      - {call: checked, with: {share: 1}, expect: {invalid: /share}}
      - {call: checked, with: {offset: -2}, expect: {invalid: /offset}}
      - {call: checked, with: {offset: 0.75}, expect: {invalid: /offset}}
      - {call: checked, with: {list: []}, expect: {invalid: /list}}
      - {call: checked, with: {list: [0]}, expect: {invalid: /list/0}}
      - {call: checked, with: {list: [1, 1]}, expect: {invalid: /list}}
      - {call: checked, with: {list: [1, 2, 3]}, expect: {invalid: /list}}
      - {call: checked, with: {table: {}}, expect: {invalid: /table}}
      - {call: checked, with: {table: {a: a, b: b, c: c}}, expect: {invalid: /table}}
      - {call: checked, with: {speed: idle}, expect: {invalid: /speed}}
      - {call: checked, with: {level: 0}, expect: {invalid: /level}}
      - {call: checked, with: {point: [1, []]}, expect: {invalid: /point/1}}
      - {call: checked, with: {size: {}}, expect: {invalid: /size/width}}
      - {call: checked, with: {filter: {op: some}}, expect: {invalid: /filter/op}}
      - {call: checked, with: {target: []}, expect: {invalid: /target}}
      - {call: checked, with: {photo: '!'}, expect: {invalid: /photo}}
      - {call: checked, with: {receipt: {paid: x, price: '1'}}, expect: {invalid: /receipt/paid}}
      - {call: checked, with: {receipt: {paid: '2026-07-28T10:00:00Z', price: x}}, expect: {invalid: /receipt/price}}
      - {call: checked, with: {unknown: 1}, expect: {invalid: /unknown}}

  - name: the lists say what the design says
    steps:
      - request: tools/list
        expect:
          result:
            tools:
              $contains:
                name: find
                title: Find a part
                icons: [{theme: light}]
                _meta: {example.com/shelf: 1}
                annotations: {readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false}
                inputSchema: {required: [id], properties: {region: {x-mcp-header: Region}}}
                outputSchema: {properties: {name: {minLength: 1}}}
      - {request: prompts/list, expect: {result: {prompts: {$length: 3}}}}
      - {request: resources/templates/list, expect: {result: {resourceTemplates: {$length: {$gte: 2, $lte: 2}}}}}
      - {request: resources/list, expect: {result: {resources: {$contains: {uri: 'shop://parts/1', size: 4}}}}}

  - name: existing code answers, and its errors are mapped
    logLevel: info
    steps:
      - call: find
        with: {id: 1, region: north}
        expect:
          notifications: [{method: notifications/message, params: {level: info, data: north}}]
          result: {structuredContent: {id: {$type: integer, $gt: 0, $lt: 2}, name: {$regex: ^bo}}}
        save: {id: /structuredContent/id}
      - {read: 'shop://parts/${id}', expect: {result: {contents: [{text: {$json: {name: bolt}}}]}}}
      - {call: find, with: {id: 9}, expect: {result: {isError: true, content: [{text: There is no part 9.}]}}}
      - {call: find, with: {id: 2}, expect: {result: {isError: true, content: [{text: That part is not to be had.}]}}}
      - {call: find, with: {id: 3}, expect: {result: {isError: true, content: [{text: That part is not to be had.}]}}}
      - {call: find, with: {id: 4}, expect: {error: {code: -32603}}}
      - {call: order, with: {id: 1, wanted: 100}, expect: {error: {code: -32602, message: {$contains: 100 are too many.}}}}

  - name: a method's own errors
    steps:
      - {call: fail, with: {how: failed}, expect: {result: {isError: true, content: [{text: failed}]}}}
      - {call: fail, with: {how: notFound}, expect: {result: {isError: true, content: [{text: notFound}]}}}
      - {call: fail, with: {how: invalid}, expect: {error: {code: -32602}}}
      - {call: fail, with: {how: internal}, expect: {error: {code: -32603}}}

  - name: asking for input
    description: A form, then sampling and roots in one round.
    capabilities: {elicitation: {}, sampling: {}, roots: {}}
    steps:
      - call: order
        with: {id: 1, wanted: 2}
        answers: [{action: accept, content: {approved: true}}]
        expect:
          notifications: {$contains: {method: notifications/workshop/ordered, params: {id: 1}}}
          result: {structuredContent: {ordered: 2}}
      - {call: order, with: {id: 1, wanted: 2}, answers: [{action: decline}], expect: {result: {structuredContent: {ordered: 0}}}}
      - call: consult
        answers:
          - {role: assistant, model: m, content: {type: text, text: Oil it.}}
          - {roots: [{uri: 'file:///shop'}]}
        expect: {result: {content: [{text: 'm: Oil it. file:///shop'}]}}

  - name: streams and blocks
    steps:
      - call: count
        with: {to: 2}
        expect:
          notifications: [{params: {_meta: {mcp-gen/item: 1}}}, {params: {_meta: {mcp-gen/item: 2}}}]
          result: {structuredContent: {items: [1, 2]}}
      - call: scan
        expect:
          notifications: [{params: {_meta: {mcp-gen/item: AP8=}}}]
          result: {structuredContent: {items: [AP8=]}}
      - {call: spell, progress: false, expect: {notifications: [], result: {content: [{text: ab}]}}}
      - call: blocks
        expect:
          result: {content: [{type: text}, {type: image}, {type: audio}, {type: resource_link}, {type: resource}, {type: resource}]}

  - name: calls in the background
    steps:
      - {call: hang, background: hanging}
      - {wait: notifications/progress, expect: {params: {progress: 1, total: 2, message: Waiting}}}
      - {call: count, with: {to: 1}, background: counting}
      - join: counting
      - {cancel: hanging, timeout: 100ms, expect: {none: true}}

  - name: resources
    steps:
      - {read: 'shop://motto', expect: {result: {contents: [{mimeType: text/markdown, text: Measure twice.}]}}}
      - {read: 'shop://rules', expect: {result: {contents: [{text: {$contains: Wear goggles.}}]}}}
      - {read: 'shop://pixel', expect: {result: {contents: [{mimeType: image/png, blob: {$regex: ^iVBORw0KGgo}}]}}}
      - {read: 'shop://logo', expect: {result: {contents: [{blob: AP8=}]}}}
      - {read: 'shop://drawers/a/b?tags=tin&tags=zinc', expect: {result: {contents: [{text: a/b 5 tin+zinc}]}}}
      - request: completion/complete
        with: {ref: {type: ref/resource, uri: 'shop://parts/{id}'}, argument: {name: id, value: '1'}}
        expect: {result: {completion: {values: ['10']}}}
      - request: completion/complete
        with: {ref: {type: ref/resource, uri: 'shop://drawers/{+path}{?limit,tags*}'}, argument: {name: path, value: a}}
        expect: {result: {completion: {values: [a/top]}}}

  - name: prompts
    steps:
      - prompt: repair
        with: {thing: lamp, speed: slow}
        expect:
          result:
            messages:
              - {role: user, content: {text: 'Repair the lamp, slow.'}}
              - {content: {type: image, mimeType: image/png}}
              - {content: {type: audio}}
              - {role: assistant, content: {resource: {uri: 'shop://plans/lamp', text: Open the lamp.}}}
      - {prompt: quote, with: {id: 1}, expect: {result: {messages: [{role: assistant, content: {text: A penny.}}]}}}
      - {prompt: quote, with: {id: 2}, expect: {result: {messages: [{content: {text: Guess a price for 2.}}]}}}
      - {prompt: thank, with: {name: Ada}, expect: {result: {messages: [{content: {text: Thank Ada.}}]}}}
      - request: completion/complete
        with: {ref: {type: ref/prompt, name: quote}, argument: {name: id, value: '1'}}
        expect: {result: {completion: {values: ['12']}}}

  - name: notifications and subscriptions
    steps:
      - subscribe: shop://motto
      - {notify: notifications/note, with: {text: Buy oil}}
      - {wait: notifications/resources/updated, expect: {params: {uri: 'shop://motto'}}}
      - {call: notes.read, expect: {result: {content: [{text: Buy oil}]}}}
      - unsubscribe: shop://motto
      - subscribe: shop://drawers/top
      - {wait: notifications/resources/updated, expect: {params: {uri: 'shop://drawers/top'}}}
      - subscribe: shop://parts/1
      - {wait: notifications/resources/updated, expect: {params: {uri: 'shop://parts/1'}}}
      - {notify: notifications/workshop/delivered, with: {id: 1}}
      - {wait: notifications/resources/updated, expect: {params: {uri: 'shop://parts/1'}}}

  - name: HTTP headers reach a method
    transports: [http]
    headers: {X-Bench: one}
    steps:
      - {call: whoami, expect: {result: {structuredContent: {result: {bench: one}}}}}
      - call: whoami
        headers: {X-Bench: two}
        expect: {status: 200, headers: {Content-Type: application/json}, result: {structuredContent: {result: {bench: two}}}}

  - name: the handshake by hand
    protocols: [2025-11-25]
    handshake: false
    steps:
      - {raw: not JSON, expect: {error: {code: -32700}}}
      - request: initialize
        with: {protocolVersion: '2025-11-25', capabilities: {}, clientInfo: {name: a, version: '1'}}
        expect:
          result:
            instructions: Look a part up before you order it.
            serverInfo: {name: workshop, version: '1.10', title: Workshop, websiteUrl: 'https://example.com/workshop'}
