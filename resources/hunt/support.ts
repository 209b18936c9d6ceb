// What the checks of findings share.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, type APIRequestContext, type APIResponse } from '@playwright/test';

type Pending = Promise<APIResponse>;

/** The body of a request that has to succeed. */
export async function json(pending: Pending | APIResponse): ReturnType<APIResponse['json']> {
  const reply = await pending;
  await expect(reply).toBeOK();
  return reply.json();
}

/** The body, or undefined if the item is gone. Any other refusal says nothing about that. */
export async function bodyOf(pending: Pending): ReturnType<APIResponse['json']> {
  const reply = await pending;
  return [404, 410].includes(reply.status()) ? undefined : json(reply);
}

/** To refuse odd input is as good as to handle it. */
export const isRefused = (reply: APIResponse): boolean => [400, 409, 412, 413, 422].includes(reply.status());

/** Its status as text, or why it has none. */
export const outcomeOf = (pending: Pending, seconds = 10): Promise<string> =>
  Promise.race([
    pending.then(
      (reply) => String(reply.status()),
      () => 'the connection broke',
    ),
    sleep(seconds * 1000, `no reply in ${seconds} s`, { ref: false }),
  ]);

/** A crash may come a moment after the reply. */
export async function isUp(request: APIRequestContext, path: string): Promise<boolean> {
  await sleep(300);
  return /^[1-4]/.test(await outcomeOf(request.get(path, { maxRedirects: 0 })));
}

export async function eventually(isTrue: () => Promise<unknown>, seconds: number): Promise<boolean> {
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(250))
    if (await isTrue().catch(() => false)) return true;
  return false;
}

/** Its status, and how many values or characters it holds. */
export async function sizeOf(pending: Pending): Promise<string> {
  const reply = await pending;
  const text = await reply.text();
  let values = 0;
  try {
    JSON.parse(text, () => void values++);
  } catch {
    return `${reply.status()}, ${text.length} characters`;
  }
  return `${reply.status()}, ${values} values`;
}

/** Has Bugwalk do something to the app, or to the next request. Returns what then went wrong, if anything. */
export async function inflict(fault: string, amount = 0): Promise<string> {
  const address = process.env.BUGWALK_FAULTS;
  if (!address) throw new Error(`Only Bugwalk can run this check, since it has to ${fault}.`);
  const reply = await fetch(`${address}/${encodeURIComponent(fault)}/${amount}`);
  if (!reply.ok) throw new Error(await reply.text());
  return reply.text();
}

export { sleep };
