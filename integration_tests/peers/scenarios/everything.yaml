scenarios:
  - name: tools, resources and prompts
    steps:
      - call: get-sum
        with: {a: 2, b: 3}
        expect:
          result: {content: [{text: The sum of 2 and 3 is 5.}]}
      - call: get-structured-content
        with: {location: Chicago}
        expect:
          result: {structuredContent: {temperature: {$type: number}}}
      - call: get-sum
        with: {a: two, b: 3}
        expect:
          result: {isError: true}
      - read: demo://resource/dynamic/text/7
        expect:
          result: {contents: [{text: {$regex: ^Resource 7}}]}
      - prompt: args-prompt
        with: {city: Oslo}
        expect:
          result: {messages: [{content: {text: {$contains: Oslo}}}]}

  - name: progress, cancellation, input and subscriptions
    steps:
      - call: trigger-long-running-operation
        with: {duration: 600, steps: 6000}
        background: slow
      - wait: notifications/progress
        expect:
          params: {progress: 1, total: 6000}
      - cancel: slow
        expect: {none: true}
      - call: trigger-sampling-request
        with: {prompt: Hello}
        answers: [{role: assistant, model: none, content: {type: text, text: A canned reply}}]
        expect:
          result: {content: [{text: {$contains: A canned reply}}]}
      - call: trigger-elicitation-request
        answers: [{action: accept, content: {name: Ada}}]
        expect:
          result: {content: {$contains: {text: {$contains: Ada}}}}
      - subscribe: demo://resource/dynamic/text/1
      - call: toggle-subscriber-updates
      - wait: notifications/resources/updated
        expect:
          params: {uri: "demo://resource/dynamic/text/1"}
      - unsubscribe: demo://resource/dynamic/text/1
