import { bodyOf, expect, test } from '../fixtures.js';

test('reports that it is healthy', async ({ request }) => {
  expect(await bodyOf(request.get('/health'))).toEqual({ status: 'ok' });
});

test('serves the page under a content security policy', async ({ request }) => {
  const response = await request.get('/');
  expect(response.headers()['content-type']).toContain('text/html');
  expect(response.headers()['content-security-policy']).toBe("default-src 'self'");
  expect(await response.text()).toContain('<title>Task Report</title>');
});

test('tells an unknown address from a wrong method', async ({ request }) => {
  await bodyOf(request.get('/api/nothing'), 404);
  await bodyOf(request.put('/api/tasks'), 405);
});

test('refuses a body that is not a JSON object', async ({ request }) => {
  for (const text of ['{"name":', '[]', 'null']) {
    await bodyOf(request.post('/api/projects', { data: Buffer.from(text) }), 400);
  }
});

test('refuses a body that is too large', async ({ request }) => {
  await bodyOf(request.post('/api/projects', { data: { name: 'x'.repeat(70_000) } }), 413);
});
