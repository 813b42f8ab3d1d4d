# The names, and the texts that it compares, are those that the conformance suite asks for.
name: mcp-gen-conformance
version: 1.0.0
http:
  path: /mcp

skills: [skills/release-notes]

use:
  - mcp_gen_runtime::Content
  - mcp_gen_runtime::ResourceContents

types:
  Name:
    form: true
    fields:
      name: string
  Color:
    form: true
    fields:
      color: string
  Confirmation:
    form: true
    fields:
      ok: boolean
  Consent:
    form: true
    fields:
      confirm: boolean
  Topic:
    form: true
    fields:
      context: string
  Account:
    form: true
    fields:
      username: {type: string, description: User's response}
      email: {type: string, description: User's email address}
  Profile:
    form: true
    fields:
      name: {type: string, default: John Doe}
      age: {type: integer, default: 30}
      score: {type: number, default: 95.5}
      status: {enum: [active, inactive, pending], default: active}
      verified: {type: boolean, default: true}
  Reachable:
    schema:
      $schema: https://json-schema.org/draft/2020-12/schema
      type: object
      $defs:
        address:
          $anchor: addressDef
          type: object
          properties:
            street: {type: string}
            city: {type: string}
      properties:
        name: {type: string}
        address: {$ref: '#/$defs/address'}
        contactMethod: {type: string, enum: [phone, email]}
        phone: {type: string}
        email: {type: string}
      allOf:
        - anyOf: [{required: [phone]}, {required: [email]}]
      if:
        properties: {contactMethod: {const: phone}}
        required: [contactMethod]
      then: {required: [phone]}
      else: {required: [email]}
      additionalProperties: false

errors:
  intended:
    description: This tool intentionally returns an error for testing

tools:
  # First, because the header scenario calls the first tool with no arguments.
  test_simple_text:
    description: Gives a text.
    output: text
    call: '"This is a simple text response for testing.".to_owned()'
  test_image_content:
    description: Gives an image.
    output: content
    call: vec![Content::image(crate::PIXEL, "image/png")]
  test_audio_content:
    description: Gives a sound.
    output: content
    call: vec![Content::audio(crate::SILENCE, "audio/wav")]
  test_embedded_resource:
    description: Gives a resource.
    output: content
    call: |
      let resource = ResourceContents::text("test://embedded-resource", "This is an embedded resource content.");
      vec![Content::embedded(resource.with_mime_type("text/plain"))]
  test_multiple_content_types:
    description: Gives a text, an image and a resource.
    output: content
    call: |
      let resource = ResourceContents::text("test://mixed-content-resource", r#"{"test":"data","value":123}"#);
      vec![
          Content::text("Multiple content types test:"),
          Content::image(crate::PIXEL, "image/png"),
          Content::embedded(resource.with_mime_type("application/json")),
      ]
  test_error_handling:
    description: Always fails.
  test_custom_headers:
    description: Has an argument that HTTP clients repeat in a header.
    input:
      region: {type: string, header: Region}
    output: text
    call: 'format!("Region: {region}")'
  json_schema_2020_12_tool:
    description: Tool with JSON Schema 2020-12 features
    input: Reachable
    output: text
    call: input.to_string()

  test_tool_with_progress: {description: Reports progress three times., output: text}
  test_tool_with_logging: {description: Logs three times., output: text}
  test_logging_tool: {description: Logs three times., output: text}
  test_reconnection: {description: Lets go of its connection before it answers., output: text}
  test_trigger_tool_change: {description: Switches a tool off and on again.}
  test_trigger_prompt_change: {description: Switches a prompt off and on again.}

  test_sampling:
    description: Asks the client's model.
    input: {prompt: string}
    output: text
  test_elicitation:
    description: Asks for an account.
    input: {message: string}
    output: text
  test_elicitation_sep1034_defaults: {description: Asks with a form that has defaults., output: text}
  test_elicitation_sep1330_enums: {description: Asks with every form of enum., output: text}
  test_missing_capability: {description: Needs the sampling capability., output: text}
  test_streaming_elicitation: {description: "Reports progress, then asks for a name.", output: text}
  test_input_required_result_elicitation: {description: Asks for a name., output: text}
  test_input_required_result_sampling: {description: Asks the client's model., output: text}
  test_input_required_result_list_roots: {description: Asks for the roots., output: text}
  test_input_required_result_request_state: {description: Asks for a confirmation., output: text}
  test_input_required_result_tampered_state: {description: Asks for a confirmation., output: text}
  test_input_required_result_multiple_inputs: {description: Asks three questions in one round., output: text}
  test_input_required_result_multi_round: {description: Asks two questions in turn., output: text}
  test_input_required_result_capabilities: {description: Asks only what the client can answer., output: text}
  greet:
    description: Never becomes a task.
    input: {name: string}
    output: text
    call: format!("Hello, {name}!")
  slow_compute:
    description: Takes as long as it is told to.
    input: {seconds: u16, label?: string}
    output: text
    task: true
  failing_job:
    description: Ends with an error for the model.
    task: required
  protocol_error_job:
    description: Ends with an error of the protocol.
    task: true
  confirm_delete:
    description: Asks while it is a task.
    input: {filename: string}
    output: text
    task: true
  multi_input:
    description: Asks two things at once while it is a task.
    output: text
    task: true
  test_tool_with_task:
    description: Asks before it becomes a task.
    output: text
    task: {required: true, deferred: true}

resources:
  static_text:
    uri: test://static-text
    description: A fixed text.
    mimeType: text/plain
    text: This is the content of the static text resource.
  static_binary:
    uri: test://static-binary
    description: A fixed image.
    mimeType: image/png
    file: pixel.png
  watched:
    uri: test://watched-resource
    description: A text that can be subscribed to.
    text: Nothing has changed.
  template:
    uri: test://template/{id}/data
    description: Data for any id.
    params: {id: string}
    output: {id: string, templateTest: boolean, data: string}
    call: 'TemplateOutput { data: format!("Data for ID: {id}"), template_test: true, id }'

subscriptions:
  watched_changes:
    resource: watched

prompts:
  test_simple_prompt:
    description: Has no arguments.
    messages:
      - {role: user, text: This is a simple prompt for testing.}
  test_prompt_with_arguments:
    description: Has two arguments.
    arguments:
      arg1:
        type: string
        description: First test argument
        complete:
          call: |
            let words = ["paris", "park", "party"].into_iter();
            words.filter(|word| word.starts_with(&completion.value)).map(String::from).collect()
      arg2: {type: string, description: Second test argument}
    messages:
      - role: user
        text: "Prompt with arguments: arg1='{{ arg1 }}', arg2='{{ arg2 }}'"
  test_prompt_with_embedded_resource:
    description: Embeds a resource.
    arguments:
      resourceUri: {type: string, description: URI of the resource to embed}
    messages:
      - role: user
        resource: {uri: '{{ resourceUri }}', mimeType: text/plain, text: Embedded resource content for testing.}
      - {role: user, text: Please process the embedded resource above.}
  test_prompt_with_image:
    description: Embeds an image.
    messages:
      - {role: user, image: {file: pixel.png}}
      - {role: user, text: Please analyze the image above.}
  test_input_required_result_prompt:
    description: Asks for its context.
    dynamic: true
