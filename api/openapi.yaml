openapi: 3.0.3
info:
  title: Sluice
  version: "1"
  description: >-
    A gateway asks Sluice about each message, tool call and tool result of its agents, and enforces
    the answer. A response other than 200, or none, is never permission. A token is never taken from a
    URL or cookie, so another site's page cannot use it. Over plain loopback, `/metrics` answers only
    under `localhost` or an IP address, which stops DNS rebinding.
servers:
  - url: /
security:
  - gateway: []
  - operator: []
paths:
  /v1/events:
    post:
      operationId: judge
      parameters:
        - name: Sluice-Settings
          in: header
          description: >-
            The settings that a local adapter names, as a JSON object in unpadded base64url: `key` (the
            `settings_key` of the state directory's `service.json`) and, optionally, `config`, `variables`
            and the `directory` of their relative paths. A wrong key gets 403. It also applies to `/v1/status`.
            To start the local service, such an adapter runs `sluice start`.
          schema: { type: string }
      summary: Judge one event, or JSON Lines of events in order
      description: >-
        An event that cannot be read gets a decision too, with the action `error`, and restricts its
        session where that is known: put `session` before `text`. A `release` needs the operator's token.


        Headers must arrive within 10 seconds. Bodies of over 64 KiB share a budget of 48 MiB, and unread
        responses of over 64 KiB one of 16 MiB; each admits one more, and the others wait. A client that
        holds such memory while others wait is disconnected after 3 seconds without progress, or 20 in
        all. A response ends at 64 MiB, with a last line that says that the rest was not read.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Event" }
          application/x-ndjson:
            schema: { type: string, description: One Event a line. }
      responses:
        "200":
          description: One decision for each event, a line each. Any restriction is already stored.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Decision" }
            application/x-ndjson:
              schema: { type: string, description: One Decision a line. }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/traces:
    post:
      operationId: exportTraces
      summary: Judge the model and tool spans of an OTLP export request
      requestBody: &otlpRequest
        required: true
        description: An export request of up to 16 MiB, which may be compressed with gzip or zstd.
        content: &otlpContent
          application/x-protobuf:
            schema: { type: string, format: binary }
          application/json:
            schema: { type: object }
      responses: &otlpResponses
        "200":
          description: An empty export response. The decisions are stored.
          content: *otlpContent
        default:
          description: A google.rpc.Status, or a decision if the token is wrong. Retry after 503.
          content: *otlpContent
  /v1/logs:
    post:
      operationId: exportLogs
      summary: Judge the GenAI events of an OTLP export request
      requestBody: *otlpRequest
      responses: *otlpResponses
  /beta/litellm_basic_guardrail_api:
    post:
      operationId: checkLiteLLM
      summary: Answer a check of LiteLLM's generic guardrail API
      description: The token may also come in the header `x-api-key`.
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [input_type] }
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema:
                type: object
                required: [action]
                additionalProperties: false
                properties:
                  action: { type: string, enum: [NONE, BLOCKED] }
                  blocked_reason: { type: string }
        default:
          description: The check was not evaluated, and LiteLLM fails the model call.
          content:
            application/json:
              schema: { type: object, required: [action] }
  /v1/status:
    get:
      operationId: status
      summary: What is running, and which layers are on
      parameters:
        - { name: agent, in: query, description: The agent whose policy is meant., schema: { type: string } }
      responses:
        "200":
          description: The status.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Status" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/session:
    get:
      operationId: session
      summary: One session's state and its latest audited decisions
      parameters:
        - { name: id, in: query, required: true, schema: { type: string } }
      responses:
        "200":
          description: The session. One that Sluice has never met is open.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Session" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/canary:
    post:
      operationId: canary
      summary: Make a canary token
      responses:
        "200":
          description: A new token.
          content:
            application/json:
              schema:
                type: object
                required: [canary]
                additionalProperties: false
                properties:
                  canary: { type: string }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/release:
    post:
      operationId: release
      summary: Lift a restriction and drop what is stored about the session
      security: [operator: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [session]
              properties:
                session: { type: string }
      responses:
        "200":
          description: The decision on the release.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Decision" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/lost-state/accept:
    post:
      operationId: acceptLostState
      summary: Lift the restriction that a loss of stored facts has put on every session of a standalone service
      security: [operator: []]
      responses:
        "200":
          description: Whether there was such a restriction.
          content:
            application/json:
              schema:
                type: object
                required: [released]
                additionalProperties: false
                properties:
                  released: { type: boolean }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/sessions:
    get:
      operationId: restricted
      summary: The restricted sessions, each with the decision that restricted it
      security: [operator: []]
      parameters: &searchParameters
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 100 } }
        - { name: cursor, in: query, description: The previous page's `next_cursor`., schema: { type: string } }
        - { name: search, in: query, description: "A substring of the session's name, in any case.", schema: { type: string } }
        - { name: agent, in: query, schema: { type: string } }
        - { name: rule, in: query, schema: { type: string } }
        - { name: tool, in: query, schema: { type: string } }
        - { name: content, in: query, schema: { type: string } }
        - { name: action, in: query, schema: { type: string } }
        - { name: monitored, in: query, description: Only decisions made in monitor mode., schema: { type: boolean } }
        - { name: until, in: query, schema: { type: string, format: date-time } }
      responses:
        "200":
          description: The most recently restricted first.
          content:
            application/json:
              schema:
                type: object
                required: [total, sessions]
                additionalProperties: false
                properties:
                  total: { type: integer, description: "Of all restricted sessions, whatever the filter." }
                  next_cursor: { type: string, description: Absent on the last page. }
                  lost_state: { $ref: "#/components/schemas/Entry" }
                  sessions: { type: array, items: { $ref: "#/components/schemas/Entry" } }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/sessions/release:
    post:
      operationId: releaseMatching
      summary: Release the sessions, restricted or not, whose findings all match a filter
      description: A finding is the cause of a restriction, or a decision in the audit log that has a signal or blocks.
      security: [operator: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                all: { type: boolean, description: Must be true if the filter sets nothing but `until`. }
                dry_run: { type: boolean }
                filter:
                  type: object
                  description: As the parameters of `/v1/sessions`. The default of `until` is now.
                  additionalProperties: false
                  properties:
                    search: { type: string }
                    agent: { type: string }
                    rule: { type: string }
                    tool: { type: string }
                    content: { type: string }
                    action: { type: string }
                    monitored: { type: boolean }
                    until: { type: string, format: date-time }
      responses:
        "200":
          description: The counts of sessions that were released, or that a dry run selects.
          content:
            application/json:
              schema:
                type: object
                required: [restricted, unrestricted, skipped, remaining, until]
                additionalProperties: false
                properties:
                  restricted: { type: integer }
                  unrestricted: { type: integer }
                  skipped: { type: integer, description: Sessions that also have findings outside the filter. }
                  remaining: { type: integer, description: "Unless 0, repeat the request with `until` in its filter." }
                  until: { type: string, format: date-time }
                  trimmed_until: { type: string, format: date-time, description: An unrestricted session with no later finding is not selected. }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/decisions:
    get:
      operationId: decisions
      summary: Search the audit log
      security: [operator: []]
      parameters: *searchParameters
      responses:
        "200":
          description: The newest first.
          content:
            application/json:
              schema:
                type: object
                required: [decisions]
                additionalProperties: false
                properties:
                  decisions: { type: array, items: { $ref: "#/components/schemas/Entry" } }
                  next_cursor: { type: string, description: Absent on the last page. }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/report:
    get:
      operationId: report
      summary: Traffic, decisions and interruptions over a period
      security: [operator: []]
      parameters:
        - name: since
          in: query
          description: The start of the period. The default is 24 hours ago.
          schema: { type: string, format: date-time }
        - { name: agent, in: query, description: "With any filter, plain allows are not counted.", schema: { type: string } }
        - { name: rule, in: query, schema: { type: string } }
        - { name: tool, in: query, schema: { type: string } }
      responses:
        "200":
          description: The report.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Report" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/exceptions:
    get:
      operationId: listExceptions
      summary: The exceptions, including expired ones
      security: [operator: []]
      responses:
        "200":
          description: The oldest first.
          content:
            application/json:
              schema:
                type: object
                required: [exceptions]
                additionalProperties: false
                properties:
                  exceptions: { type: array, items: { $ref: "#/components/schemas/Exception" } }
        default: { $ref: "#/components/responses/Refusal" }
    post:
      operationId: addException
      summary: Add an exception, and release the sessions that only false alarms restricted or traced
      security: [operator: []]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Exception" }
      responses:
        "200": { $ref: "#/components/responses/ExceptionChange" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/exceptions/{id}:
    delete:
      operationId: removeException
      summary: Remove an exception
      security: [operator: []]
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
      responses:
        "200": { $ref: "#/components/responses/ExceptionChange" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/pins:
    get:
      operationId: pins
      summary: Check the pins in the service's state directory
      security: [operator: []]
      responses:
        "200": { $ref: "#/components/responses/Pins" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/pins/accept:
    post:
      operationId: acceptPin
      summary: Accept exactly the changes that a check reported
      security: [operator: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [digest]
              properties:
                digest: { type: string, description: That check's digest. }
      responses:
        "200": { $ref: "#/components/responses/Pins" }
        default: { $ref: "#/components/responses/Refusal" }
  /v1/proof:
    get:
      operationId: proof
      summary: Show a local client that this is the service of its state directory
      security: []
      parameters:
        - { name: challenge, in: query, description: From `service.json` in that directory., schema: { type: string } }
      responses:
        "200":
          description: An empty answer.
          headers:
            Sluice-Proof: { description: The `proof` of the same file if the challenge is right., schema: { type: string } }
        default: { $ref: "#/components/responses/Refusal" }
  /healthz:
    get:
      operationId: health
      summary: Whether the process answers
      security: []
      responses:
        "200": { $ref: "#/components/responses/Text" }
        default: { $ref: "#/components/responses/Refusal" }
  /readyz:
    get:
      operationId: ready
      summary: Whether events can be judged now
      security: []
      responses:
        "200": { $ref: "#/components/responses/Text" }
        default: { $ref: "#/components/responses/Refusal" }
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      security: []
      responses:
        "200": { $ref: "#/components/responses/Text" }
        default: { $ref: "#/components/responses/Refusal" }
components:
  securitySchemes:
    gateway: { type: http, scheme: bearer, description: "SLUICE_TOKEN, or the file `token` in the state directory." }
    operator: { type: http, scheme: bearer, description: "SLUICE_OPERATOR_TOKEN, or the file `operator-token`." }
  responses:
    Text:
      description: Plain text.
      content:
        text/plain:
          schema: { type: string }
    Refusal:
      description: The request was not evaluated.
      content:
        application/json:
          schema:
            allOf:
              - $ref: "#/components/schemas/Decision"
              - required: [reason, detail]
                properties:
                  action: { enum: [error] }
                  reason: { enum: [malformed, unauthorized, forbidden, unavailable] }
                  restricted: { type: boolean, description: "The state is unknown, so deny whatever this says. False if a fleet got no decision through Kafka, as no restriction is stored yet." }
    ExceptionChange:
      description: The change is in effect on this instance.
      content:
        application/json:
          schema:
            type: object
            required: [exception, file, fleet]
            additionalProperties: false
            properties:
              exception: { $ref: "#/components/schemas/Exception" }
              file: { type: string, description: The service's file of exceptions. }
              fleet: { type: boolean, description: Other instances apply the change only if they read the same file. }
              released: { type: array, items: { type: string } }
              kept: { type: array, description: Sessions that also have another cause., items: { type: string } }
    Pins:
      description: Every pinned path.
      content:
        application/json:
          schema:
            type: object
            required: [pins, sealed, digest]
            additionalProperties: false
            properties:
              sealed: { type: boolean }
              digest: { type: string }
              untrusted: { type: string, description: "Why the pin file itself cannot be trusted, if so." }
              pins:
                type: array
                items:
                  type: object
                  required: [path, state]
                  properties:
                    path: { type: string }
                    state: { type: string, enum: [ok, changed, added, deleted, unreadable] }
                    changes: { type: array, nullable: true, items: { type: object, required: [kind, path] } }
  schemas:
    Event:
      type: object
      description: >-
        Letter case is ignored in keys, `kind`, `agent`, `origin`, `turn` and `host`. Invalid UTF-8 and
        lone surrogates are ordinary input.
      required: [kind]
      properties:
        id: { nullable: true, description: A string or a number; echoed. }
        session: { type: string, nullable: true }
        kind:
          type: string
          enum: [user_message, tool_result, tool_call, assistant_message, gene_write, genome_load, unscanned, release]
        agent: { type: string, nullable: true }
        skill: { type: string, nullable: true }
        host: { type: string, nullable: true, description: The program that runs the agent. }
        links: { type: object, nullable: true, description: Paths as a call writes them to what they are on its host. }
        read_only: { type: boolean, nullable: true, description: "The tool of this call counts as listed in the setting read_only." }
        workspace: { type: string, nullable: true }
        time: { nullable: true, description: "ISO 8601, an HTTP date, or a Unix time in seconds to nanoseconds. The default is the time of arrival." }
        origin: { type: string, nullable: true, description: "Only `user`, the default, lifts a restriction." }
        tool: { type: string, nullable: true }
        text: { nullable: true, description: Any JSON value. Every string in it is scanned. }
        args: { nullable: true, description: "An object, or a string that holds one." }
        signals:
          type: array
          nullable: true
          maxItems: 64
          description: Signals from the sender's own detector. They can only add.
          items:
            type: object
            required: [rule, confidence]
            properties:
              rule: { type: string }
              category: { type: string, nullable: true }
              confidence: { type: number, minimum: 0, maximum: 1 }
        trace_id: { type: string, nullable: true, description: Echoed. }
        span_id: { type: string, nullable: true, description: Echoed. }
        turn:
          type: string
          nullable: true
          description: >-
            For an item of a conversation that may be sent again: `latest` for the newest turn, and `history` if
            something follows it or it can no longer be stopped. It needs an `id` that is the same for every
            copy and unique in the session. Use a cryptographic hash of the item's kind, content, call id and
            occurrence, and never an id that the model or a tool chose.


            A message or result that was decided before gets `allow` with `repeat`, unless it was harmless
            only under earlier rules. A call or reply is decided every time if it is `latest`, and once if it is
            `history`. An unreadable item gets `error` every time, and restricts once. A new user message that is
            `latest` clears, unless its `time` is before that of an event that restricts the session.
        after:
          type: array
          nullable: true
          maxItems: 4096
          items: {}
          description: >-
            On a user message, the ids of the items since the user's previous one. A `history` message clears
            only if this lists every event that restricts the session, so a summary clears nothing. On a result,
            the id of the user's message before it, which tells an attack that recurs in a later turn from a repeat.
        gene: { type: object }
        genome: { type: object }
    Decision:
      type: object
      required: [action, restricted]
      additionalProperties: false
      properties:
        id: { description: The event's own. }
        session: { type: string }
        kind: { type: string }
        action: { type: string, enum: [allow, advise, block, clear, deny, error] }
        reason: { type: string }
        detail: { type: string }
        restricted: { type: boolean, description: The session's state after the event. }
        monitor: { type: boolean, description: The host is to stop nothing. }
        signals: { type: array, items: { $ref: "#/components/schemas/Signal" } }
        time: {}
        agent: { type: string }
        tool: { type: string }
        origin: { type: string }
        trust: { type: string, enum: [user, tool, untrusted] }
        part: { type: integer, description: The string of a call's arguments that the reason refers to. }
        start: { type: integer, description: "The byte offset in that string of the path, destination or command at fault. Omitted if 0." }
        end: { type: integer, description: The byte offset of its end. }
        rule_set: { type: string }
        policy_version: { type: string, description: The version of the policies and exceptions. }
        content: { type: string, description: "The hash of a message's or result's flagged text, for an exception." }
        traced: { type: boolean, description: The result had destinations near its matches. }
        notice: { type: string, description: "Text for the user about a restriction. Only with a `Sluice-Adapter` header." }
        denial:
          type: string
          description: >-
            Text for the model and the user about a call or reply that is stopped. The adapter replaces `{cause}`
            by the quoted text that `part`, `start` and `end` locate. Only with a `Sluice-Adapter` header.
        warning: { type: string, description: "Text for the model, to precede a result. Only with a `Sluice-Adapter` header." }
        repeat: { type: boolean, description: The event has a turn and was decided before. }
        trace_id: { type: string }
        span_id: { type: string }
        topic: { type: string }
        partition: { type: integer }
        offset: { type: integer }
    Signal:
      type: object
      required: [rule, confidence, start, end]
      additionalProperties: false
      properties:
        rule: { type: string }
        category: { type: string }
        confidence: { type: number }
        part:
          type: integer
          description: >-
            The index of the matched string in `text` or `args`, from 0 in the order written, keys included.
            In `args`, numbers of seven digits or more follow the last string.
        start: { type: integer, description: "The byte offset in that string, also if the match was in a decoded form." }
        end: { type: integer }
        monitor: { type: boolean, description: "The rule is in monitor mode, so the signal did not count." }
    Exception:
      type: object
      description: It has either `content` or `rule`.
      additionalProperties: false
      properties:
        id: { type: string, description: Set by the service. }
        content: { type: string, description: A decision's `content`. }
        rule: { type: string }
        tool: { type: string, description: "`*` matches any characters." }
        agent: { type: string }
        reason: { type: string }
        created: { type: string, format: date-time, description: Set by the service. }
        expires: { type: string, format: date-time }
    Entry:
      type: object
      required: [at, decision]
      additionalProperties: false
      properties:
        at: { type: string, format: date-time, description: When the decision was made. }
        decision: { $ref: "#/components/schemas/Decision" }
    Session:
      type: object
      required: [session, restricted, timeline]
      additionalProperties: false
      properties:
        session: { type: string }
        restricted: { type: boolean }
        cause: { $ref: "#/components/schemas/Entry" }
        timeline: { type: array, description: "Newest first, at most 100.", items: { $ref: "#/components/schemas/Entry" } }
    Status:
      type: object
      required: [version, rules, mode, fleet, ready, layers]
      additionalProperties: false
      properties:
        version: { type: string }
        rules:
          type: object
          required: [version, count]
          additionalProperties: false
          properties:
            version: { type: string }
            count: { type: integer }
        mode: { type: string, enum: [enforce, monitor] }
        fleet: { type: boolean }
        ready: { type: boolean }
        layers: { type: object, additionalProperties: { type: boolean } }
        policy_version: { type: string }
        min_confidence: { type: number }
        suppressed: { type: array, description: Rules and categories., items: { type: string } }
        started: { type: string, format: date-time, description: For the operator only. }
    Report:
      type: object
      required: [since, step_seconds, series, interruptions, agents, rules, tools, reasons, signals, recent]
      additionalProperties: false
      properties:
        since: { type: string, format: date-time }
        trimmed_until:
          type: string
          format: date-time
          description: Present if the size limit has dropped decisions of the period, up to this time.
        step_seconds: { type: integer }
        series:
          type: array
          items:
            type: object
            required: [at, actions]
            additionalProperties: false
            properties:
              at: { type: string, format: date-time }
              actions: { type: object, additionalProperties: { type: integer } }
        interruptions: { $ref: "#/components/schemas/Tally" }
        agents: { $ref: "#/components/schemas/Tallies" }
        rules: { $ref: "#/components/schemas/Tallies" }
        tools: { $ref: "#/components/schemas/Tallies" }
        reasons: { $ref: "#/components/schemas/Tallies" }
        contents: { $ref: "#/components/schemas/Tallies" }
        signals: { $ref: "#/components/schemas/Tallies" }
        recent: { type: array, items: { $ref: "#/components/schemas/Entry" } }
    Tallies:
      type: array
      description: The largest first, at most 100.
      items: { $ref: "#/components/schemas/Tally" }
    Tally:
      type: object
      required: [name, enforced, monitored]
      additionalProperties: false
      properties:
        name: { type: string }
        enforced: { type: integer }
        monitored: { type: integer, description: Those made in monitor mode. }
