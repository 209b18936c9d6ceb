import { expect, test } from '../fixtures.js';

const taskTitles = (page) => page.locator('#tasks .title');
const figure = (page, name) => page.getByRole('status', { name });

async function open(page, query = '') {
  await page.clock.setFixedTime('2026-01-15T17:00:00Z');
  await page.goto(`/${query}`);
  await page.locator('main[aria-busy=false]').waitFor();
}

test('shows the summary and pages through the tasks', async ({ page }) => {
  await open(page);
  await expect(figure(page, 'Open')).toHaveText('14');
  await expect(taskTitles(page)).toHaveCount(10);
  await expect(page.getByRole('button', { name: 'Previous' })).toBeDisabled();
  await page.getByRole('button', { name: 'Next' }).click();
  await expect(page.getByText('Page 2 of 3')).toBeVisible();
});

test('searches, filters and exports what is shown', async ({ page }) => {
  await open(page);
  await page.getByLabel('Search').fill('onboarding');
  await expect(taskTitles(page)).toHaveCount(2);
  await page.getByLabel('Status').selectOption('Done');
  await expect(taskTitles(page)).toHaveText(['Onboarding, step 2: pick a team']);
  await expect(page.getByRole('link', { name: 'Export CSV' })).toHaveAttribute(
    'href',
    /q=onboarding&status=done.*tz=America%2FNew_York/,
  );
});

test('adds a task, and shows its title as plain text', async ({ page, project }) => {
  await open(page, `?project=${project.id}`);
  await expect(page.getByText('No tasks match.')).toBeVisible();
  await page.getByLabel('Title', { exact: true }).fill('Order <b>more</b> paper');
  await page.getByLabel('Due date', { exact: true }).fill('2026-01-16');
  await page.getByRole('button', { name: 'Add task' }).click();
  await expect(taskTitles(page)).toHaveText(['Order <b>more</b> paper']);
  await expect(figure(page, 'Due soon')).toHaveText('1');
});

test('ticking a task updates the summary', async ({ page, api, project }) => {
  await api.addAll({ title: 'Late', dueDate: '2026-01-14' }, { title: 'Other' });
  await open(page, `?project=${project.id}`);
  await expect(figure(page, 'Overdue')).toHaveText('1');
  await page.getByLabel('Done: Late').click();
  await expect(figure(page, 'Completed')).toHaveText('50%');
  await expect(figure(page, 'Overdue')).toHaveText('0');
});

test('says why a task was refused', async ({ page, project }) => {
  await open(page, `?project=${project.id}`);
  await page.getByLabel('Title', { exact: true }).fill('   ');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toHaveText('title must not be empty');
});

test("charts days in the viewer's time zone", async ({ page, api, project }) => {
  await api.add({ createdAt: '2026-01-13T02:00:00Z' });
  await open(page, `?project=${project.id}`);
  await expect(page.locator('#chart li')).toHaveCount(14);
  await expect(page.getByTitle('12 Jan: 1 created, 0 completed')).toBeVisible();
});
