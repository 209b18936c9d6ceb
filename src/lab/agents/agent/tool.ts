import { z } from 'zod';
import type { ToolCall } from '../../../contract/model.ts';

export interface ToolResult {
  text: string;
  /** Ends the agent's turn at work. */
  done?: boolean;
  /** Stays in the model's context until a newer one is pinned. */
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

/** A call's arguments, or nothing if they are no JSON object. No arguments at all are an empty one. */
export function argumentsOf(call: ToolCall): Record<string, unknown> | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(call.arguments.trim() || '{}'));
  } catch {
    return undefined;
  }
}
