import { z } from 'zod';
import { text } from './fields.ts';

/** The host file's `login`. */
export const Login = z.strictObject({ path: text });
export type Login = z.infer<typeof Login>;
