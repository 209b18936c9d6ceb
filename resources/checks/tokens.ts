// Finds the tokens that logging in needs and that no JSON reply holds.
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import type { APIRequestContext, APIResponse } from '@playwright/test';

interface Mail {
  to: string[];
  text?: string;
  html?: string;
}

export async function tokenInPage(pending: Promise<APIResponse>, pattern: RegExp) {
  return { token: pattern.exec(await (await pending).text())?.[1] ?? '' };
}

export async function tokenInCookie(request: APIRequestContext, pending: Promise<APIResponse>, name: string) {
  await pending;
  const { cookies } = await request.storageState();
  return { token: unescape(cookies.find((cookie) => cookie.name === name)?.value ?? '') };
}

/** From the newest mail to an address. The app may send it after its reply. */
export async function tokenInMail(request: APIRequestContext, address: string, pattern: RegExp) {
  for (let tries = 0; tries < 100; tries++) {
    const mails = (await (await request.get(`${process.env.MAILBOX_URL}/messages`)).json()) as Mail[];
    const mail = mails.findLast(({ to }) => to.includes(address));
    if (mail) return { token: unescape(pattern.exec(`${mail.text}\n${mail.html}`)?.[1] ?? '') };
    await sleep(50);
  }
  return { token: '' };
}
