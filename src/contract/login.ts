import { z } from 'zod';
import { listOf, text } from './fields.ts';

const request = text.refine((line) => /^((GET|POST|PUT|PATCH) )?\/\S*$/.test(line), {
  error: 'must be a path such as /api/login, with its method before it unless that is POST',
});
const fields = z.record(z.string(), z.json());

/**
 * The host file's `login`, for what the walk cannot detect by itself. In any text, `{name}` is replaced by that field
 * of the user.
 */
export const Login = z.strictObject({
  /** The accounts that exist when the app starts or, with `signup`, the accounts to create. */
  users: listOf(z.record(z.string(), text)).optional(),
  /** Makes a new account for each check. */
  signup: z.strictObject({ path: request, body: fields.optional() }).optional(),
  /** The request that logs in. */
  path: request.optional(),
  body: fields.optional(),
  /** Sends the bodies as forms. */
  form: z.boolean().optional(),
  /** The token's path in the reply, such as `data.token`. */
  token: text.optional(),
  /**
   * Headers for later requests, where a value may end in `{token}`. If there is no `path`, these headers alone
   * authenticate.
   */
  headers: z.record(z.string(), text).optional(),
});
export type Login = z.infer<typeof Login>;
