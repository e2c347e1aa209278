// The part of OpenClaw's plugin API that Sluice uses, as of 2026.9.6.

export interface Context {
  agentId?: string;
  sessionKey?: string;
  sessionId?: string;
  runId?: string;
}

export interface TurnContext extends Context {
  trigger?: string;
  channel?: string;
  inputProvenance?: { kind: string; sourceSessionKey?: string };
}

export interface Turn {
  prompt: string;
  messages?: Message[];
  senderId?: string;
  senderIsOwner?: boolean;
}

export interface Call {
  toolName: string;
  toolCallId?: string;
  toolKind?: string;
  params: Record<string, unknown>;
  derivedPaths?: readonly string[];
}

export interface Block {
  type: string;
  text?: string;
  arguments?: unknown;
}

export interface Result {
  toolName: string;
  toolCallId: string;
  result: { content: Block[]; details?: unknown };
}

export interface Payload {
  text?: string;
}

export interface Message {
  role?: string;
  toolName?: string;
  summary?: string;
  __openclaw?: { senderIsOwner?: boolean };
  stopReason?: string;
  content?: string | Block[];
}

type Hook<Event, Answer = void, Ctx = Context> = (event: Event, ctx: Ctx) => Answer | Promise<Answer>;

export interface Hooks {
  gateway_start: Hook<unknown>;
  gateway_stop: Hook<unknown>;
  before_dispatch: Hook<{ content: string; body?: string; replyToBody?: string }>;
  before_prompt_build: Hook<unknown, { appendSystemContext: string }>;
  before_agent_run: Hook<Turn, { outcome: "pass" }, TurnContext>;
  agent_end: Hook<unknown>;
  session_end: Hook<{ reason?: string }>;
  subagent_spawned: Hook<{ childSessionKey: string }, void, { requesterSessionKey?: string }>;
  before_tool_call: Hook<Call, { block: true; blockReason: string } | undefined>;
  after_tool_call: Hook<Call & { result?: unknown; error?: string }>;
  llm_output: Hook<{ assistantTexts: string[] }>;
  before_message_write: (event: { message: Message }, ctx: Context) => { message: Message } | undefined;
  reply_payload_sending: Hook<{ payload: Payload; kind: string }, { payload: Payload } | undefined>;
  message_sending: Hook<{ content: string }, { content: string } | undefined>;
}

interface Tools {
  codeMode?: boolean | string | { enabled?: boolean | string; executor?: string };
}

export interface Config {
  agents?: { entries?: Record<string, { tools?: Tools }> };
  tools?: Tools;
  plugins?: {
    entries?: { sluice?: { hooks?: { allowConversationAccess?: boolean; allowPromptInjection?: boolean } } };
  };
}

export interface PluginConfig {
  url?: string;
  allowedSenders?: string[];
  withhold?: boolean;
  streaming?: boolean;
  layers?: { integrity?: boolean; tagging?: boolean; signals?: boolean; privilegeSeparation?: boolean };
  signals?: { minConfidence?: number; suppressCategories?: string[]; alertOnHighSeverity?: boolean };
  logLevel?: string;
}

interface SessionEntry {
  spawnedBy?: string;
  forkSource?: { sessionKey: string };
}

export interface Api {
  config: Config;
  pluginConfig?: PluginConfig;
  logger: Record<"info" | "warn" | "error", (message: string) => void> & { debug?: (message: string) => void };
  runtime: {
    state: { resolveStateDir(): string };
    agent: {
      resolveAgentWorkspaceDir(config: Config, agentId: string): string;
      session: { getSessionEntry(query: { sessionKey: string }): SessionEntry | undefined };
    };
  };
  on<Name extends keyof Hooks>(
    name: Name,
    hook: Hooks[Name],
    options?: { priority?: number; timeoutMs?: number },
  ): void;
  registerAgentToolResultMiddleware(
    hook: Hook<Result, { result: Result["result"] }>,
    options: { runtimes: string[] },
  ): void;
  registerTextTransforms(transforms: { output: { from: RegExp; to: (text: string) => string }[] }): void;
  registerCommand(command: {
    name: string;
    description: string;
    requireAuth: boolean;
    handler: (ctx: Context) => Promise<{ text: string }>;
  }): void;
}
