import { z } from 'zod';
import { listOf, text } from './fields.ts';

const request = text.refine((line) => /^((GET|POST|PUT|PATCH) )?\/\S*$/.test(line), {
  error: 'must be a path such as /api/login, with its method before it unless that is POST',
});
const fields = z.record(z.string(), z.json());

/** The host file's `login`: what the walk cannot find out by itself. In any text, `{name}` stands for a user's value. */
export const Login = z.strictObject({
  /** Accounts that are there when the app starts, or with `signup`, those to make. */
  users: listOf(z.record(z.string(), text)).optional(),
  /** Makes a new account for each check. */
  signup: z.strictObject({ path: request, body: fields.optional() }).optional(),
  /** The request that logs in. */
  path: request.optional(),
  body: fields.optional(),
  /** Sends the bodies as forms. */
  form: z.boolean().optional(),
  /** Where the reply has the token, as `data.token`. */
  token: text.optional(),
  /** What later requests send, with `{token}` at the end of a value. Without `path`, these alone log in. */
  headers: z.record(z.string(), text).optional(),
});
export type Login = z.infer<typeof Login>;
