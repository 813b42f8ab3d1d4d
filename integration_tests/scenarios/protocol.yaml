x-client: &client
  protocolVersion: 2025-11-25
  capabilities: {}
  clientInfo: {name: scenario, version: "1"}

scenarios:
  - name: the handshake agrees on a revision and opens a session
    protocols: [2025-11-25]
    handshake: false
    steps:
      - request: initialize
        with: *client
        expect:
          headers: {Mcp-Session-Id: {$length: {$gte: 16}}}
          result:
            protocolVersion: 2025-11-25
            serverInfo: {name: helpdesk, version: 1.0.0, title: Helpdesk}
            instructions: {$regex: ^Search before}
            capabilities: {tools: {}, prompts: {}, resources: {subscribe: true}}
      - notify: notifications/initialized
        expect: {status: 202, none: true}
      - request: prompts/list
        expect:
          result: {prompts: {$length: 2}, resultType: {$absent: true}}

  - name: a handshake in an unknown revision is offered the newest that has one
    protocols: [2025-11-25]
    handshake: false
    steps:
      - request: initialize
        with: {<<: *client, protocolVersion: 1999-01-01}
        expect:
          result: {protocolVersion: 2025-11-25}

  - name: a second initialize is refused, and the session goes on
    protocols: [2025-11-25]
    steps:
      - request: initialize
        with: *client
        expect:
          error: {code: -32600}
      - request: ping
        expect:
          result: {$exact: {}}

  - name: an unknown or missing session is refused
    protocols: [2025-11-25]
    transports: [http]
    steps:
      - {request: tools/list, headers: {Mcp-Session-Id: unknown}, expect: {status: 404}}
      - {request: tools/list, headers: {Mcp-Session-Id: null}, expect: {status: 400}}

  - name: discover tells everything without a handshake
    protocols: [2026-07-28]
    handshake: false
    steps:
      - request: server/discover
        expect:
          headers: {Mcp-Session-Id: {$absent: true}}
          result:
            resultType: complete
            supportedVersions: [2026-07-28, 2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05]
            capabilities: {tools: {}, prompts: {}, resources: {subscribe: true}}
            ttlMs: 0
            cacheScope: private
            _meta: {io.modelcontextprotocol/serverInfo: {name: helpdesk}}

  - name: an unsupported version is answered with the supported ones
    protocols: [2026-07-28]
    steps:
      - request: tools/list
        with: {_meta: {io.modelcontextprotocol/protocolVersion: 2099-01-01}}
        expect:
          status: 400
          error: {code: -32022, data: {requested: 2099-01-01, supported: {$contains: 2026-07-28}}}

  - name: _meta must be whole
    protocols: [2026-07-28]
    steps:
      - request: tools/list
        with: {_meta: {io.modelcontextprotocol/clientCapabilities: null}}
        expect: {status: 400, error: {code: -32602}}

  - name: headers must agree with the body
    protocols: [2026-07-28]
    transports: [http]
    steps:
      - {call: export_tickets, headers: {Mcp-Name: get_ticket}, expect: {status: 400, error: {code: -32020}}}
      - {request: tools/list, headers: {Mcp-Method: null}, expect: {status: 400, error: {code: -32020}}}
      - {request: no/such/method, expect: {status: 404, error: {code: -32601}}}

  - name: a request with neither a handshake nor _meta is told of both
    handshake: false
    steps:
      - request: tools/list
        expect:
          error: {code: -32602, message: {$contains: initialize, $regex: _meta}}

  - name: what is not a request is refused, and the next one is served
    steps:
      - {raw: "{not json", expect: {error: {code: -32700}}}
      - {raw: '{"jsonrpc": "2.0", "id": null, "method": "tools/list"}', expect: {error: {code: -32600}}}
      - {request: no/such/method, expect: {error: {code: -32601}}}
      - request: prompts/list
        expect:
          result: {prompts: {$length: 2}}
