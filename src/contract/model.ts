import { z } from 'zod';

/** What a conversation is for: three roles of a race, then an evaluation's, then the fix pipeline's. */
export const AgentRole = z.enum([
  ...['author', 'probe writer', 'referee', 'solver', 'host writer'],
  ...['analyst', 'fixer', 'test writer', 'test rewriter', 'validator', 'reviewer'],
] as const);
export type AgentRole = z.infer<typeof AgentRole>;

export const ToolCall = z.object({
  id: z.string(),
  name: z.string(),
  /** As the model wrote them: JSON, but perhaps cut off or malformed. */
  arguments: z.string(),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const AssistantMessage = z.object({
  role: z.literal('assistant'),
  content: z.string(),
  toolCalls: z.array(ToolCall),
  reasoning: z.string().optional(),
  /** Reasoning in the provider's own fields. Some providers reject a later request unless it includes them again. */
  echo: z.record(z.string(), z.unknown()).optional(),
});
export type AssistantMessage = z.infer<typeof AssistantMessage>;

export const ChatMessage = z.discriminatedUnion('role', [
  z.object({ role: z.enum(['system', 'user']), content: z.string() }),
  AssistantMessage,
  z.object({ role: z.literal('tool'), callId: z.string(), content: z.string() }),
]);
export type ChatMessage = z.infer<typeof ChatMessage>;

/** Tokens. `input` includes `cachedInput`, and `output` includes `reasoning`. */
export const Usage = z.object({
  input: z.number(),
  cachedInput: z.number(),
  output: z.number(),
  reasoning: z.number(),
});
export type Usage = z.infer<typeof Usage>;
