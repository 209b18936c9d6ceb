import { expect, test } from '@playwright/test';

// Passes on clean code and fails with the bug. It is listed under `detects` in case.yaml.
// Admission needs two or more like it: one on the report's example, which a stub passes, and others on
// other inputs, which a fix that hard-codes that example fails.
test('shows the bug', async ({ request }) => {
  const reply = await request.get('/the/route/that/shows/it');
  expect(await reply.json(), 'the right value').toEqual({});
});

// A control: the bug does not affect it, and a fix must not break it.
test('the app answers', async ({ request }) => {
  await expect(await request.get(__READY__)).toBeOK();
});
