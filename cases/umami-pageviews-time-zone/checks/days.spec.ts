import { expect, test, type APIRequestContext } from '@playwright/test';

/** Days of March 2026 and times, in UTC. */
const VIEWS = ['02T20:00', '03T02:00', '03T07:30', '03T08:30', '04T01:00', '04T18:00'];
/** Views from anything but a browser are ignored. */
const BROWSER =
  'Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36';

let website: string;
let headers: Record<string, string>;

test.beforeAll(async ({ request }) => {
  const login = await request.post('/api/auth/login', { data: { username: 'admin', password: 'umami' } });
  headers = { authorization: `Bearer ${(await login.json()).token}` };
  const made = await request.post('/api/websites', {
    headers,
    data: { name: 'Shop', domain: 'shop.example' },
  });
  website = (await made.json()).id;

  for (const time of VIEWS) {
    const timestamp = Date.parse(`2026-03-${time}Z`) / 1000;
    const payload = {
      website,
      hostname: 'shop.example',
      url: '/',
      ip: '127.0.0.1',
      userAgent: BROWSER,
      timestamp,
    };
    const sent = await request.post('/api/send', { data: { type: 'event', payload } });
    expect(sent.status(), 'the view is accepted').toBe(200);
  }
});

/** Of the days that have any. A day's label may be written in several ways, so only counts are compared. */
async function viewsPerDay(request: APIRequestContext, timezone: string): Promise<number[]> {
  const params = {
    startAt: Date.parse('2026-03-01Z'),
    endAt: Date.parse('2026-03-08Z'),
    unit: 'day',
    timezone,
  };
  const reply = await request.get(`/api/websites/${website}/pageviews`, { headers, params });
  return (await reply.json()).pageviews.map(({ y }: { y: number }) => Number(y));
}

test('counts days in Los Angeles', async ({ request }) => {
  const days = await viewsPerDay(request, 'America/Los_Angeles');
  expect(days.join(', '), 'views per day in Los Angeles').toBe('3, 2, 1');
});

test('counts days in Tokyo', async ({ request }) => {
  const days = await viewsPerDay(request, 'Asia/Tokyo');
  expect(days.join(', '), 'views per day in Tokyo').toBe('4, 1, 1');
});

test('starts a day at midnight in Dubai', async ({ request }) => {
  const days = await viewsPerDay(request, 'Asia/Dubai');
  expect(days.join(', '), 'views per day in Dubai').toBe('4, 2');
});

test('counts days in UTC', async ({ request }) => {
  expect(await viewsPerDay(request, 'UTC')).toEqual([1, 3, 2]);
});

test('counts days in London, which keeps UTC in winter', async ({ request }) => {
  expect(await viewsPerDay(request, 'Europe/London')).toEqual([1, 3, 2]);
});

test('counts each view once in any zone', async ({ request }) => {
  const days = await viewsPerDay(request, 'Australia/Sydney');
  expect(days.reduce((total, views) => total + views, 0)).toBe(VIEWS.length);
});
