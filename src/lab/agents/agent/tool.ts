import { z } from 'zod';
import type { ToolCall } from '../../../contract/model.ts';

export interface ToolResult {
  text: string;
  /** Makes `Agent.work` return. */
  done?: boolean;
  /** Keeps the text in the model's context until a newer result is pinned. */
  pin?: boolean;
}

export interface Tool {
  definition: { name: string; description: string; parameters: object };
  run(input: unknown): Promise<ToolResult>;
}

export function tool<Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  run: (input: z.infer<z.ZodObject<Shape>>) => ToolResult | Promise<ToolResult>,
): Tool {
  const schema = z.object(shape);
  const { properties, required = [] } = z.toJSONSchema(schema);
  return {
    definition: { name, description, parameters: { type: 'object', properties, required } },
    async run(input) {
      const parsed = schema.safeParse(input);
      if (parsed.success) return run(parsed.data);
      return {
        text: `Nothing was run: the arguments do not fit \`${name}\`.\n${z.prettifyError(parsed.error)}`,
      };
    },
  };
}

/** Returns a call's arguments, or undefined if they are not a JSON object. An empty text counts as `{}`. */
export function parseToolArguments(call: ToolCall): Record<string, unknown> | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(call.arguments.trim() || '{}'));
  } catch {
    return undefined;
  }
}
