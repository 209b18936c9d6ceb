import { expect, test } from '@playwright/test';

// Passes on clean code and fails with the bug. It is listed under `detects` in case.yaml.
// Use other inputs than the report does, so that a fix which hard-codes the report's example fails.
test('shows the bug', async ({ request }) => {
  const reply = await request.get('/the/route/that/shows/it');
  expect(await reply.json(), 'the right value').toEqual({});
});

// A control: the bug does not affect it, and a fix must not break it.
test('the app answers', async ({ request }) => {
  await expect(await request.get(__READY__)).toBeOK();
});
