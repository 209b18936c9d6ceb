const PAGE_SIZE = 10;
const CHART_DAYS = 14;

const $ = (selector) => document.querySelector(selector);
const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

let page = 1;
let latestRefresh = 0;

function today() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60000).toISOString().slice(0, 10);
}

function addDays(date, days) {
  return new Date(Date.parse(date) + days * 86400000).toISOString().slice(0, 10);
}

function formatDate(date) {
  return new Date(date).toLocaleDateString('en-GB', { day: 'numeric', month: 'short', timeZone: 'UTC' });
}

function element(name, properties, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

async function api(path, options) {
  const response = await fetch(`/api/${path}`, options);
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

const get = (path, query = {}) => api(`${path}?${new URLSearchParams(query)}`);
const send = (method, path, body) =>
  api(path, { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });

/** Runs what the user asked for, brings the page up to date, and shows anything that went wrong. */
async function act(action) {
  $('#error').hidden = true;
  try {
    await action();
    await refresh();
  } catch (error) {
    $('#error').textContent = error.message;
    $('#error').hidden = false;
  }
}

async function refresh() {
  const ticket = ++latestRefresh;
  const project = $('#project').value;
  const filter = { project, q: $('#search').value, status: $('#status').value, sort: $('#sort').value };
  const to = $('#until').value || today();

  const [list, summary, daily] = await Promise.all([
    get('tasks', { ...filter, page, pageSize: PAGE_SIZE }),
    get('reports/summary', { project, today: today() }),
    get('reports/daily', { project, from: addDays(to, 1 - CHART_DAYS), to, tz: timeZone }),
  ]);
  if (ticket !== latestRefresh) return;

  showTasks(list);
  showSummary(summary);
  showChart(daily.days);
  $('#export').search = new URLSearchParams({ ...filter, tz: timeZone });
  $('#new-task').hidden = project === '';
  $('main').ariaBusy = 'false';
}

function showSummary(summary) {
  $('#open').value = summary.open;
  $('#overdue').value = summary.overdue;
  $('#due-soon').value = summary.dueSoon;
  $('#percent-done').value = `${summary.percentDone}%`;
}

function showChart(days) {
  const highest = Math.max(1, ...days.flatMap((day) => [day.created, day.completed]));
  const column = (day, kind) => {
    const node = element('span', { className: kind });
    node.style.height = `${(day[kind] / highest) * 100}%`;
    return node;
  };

  $('#chart').replaceChildren(
    ...days.map((day) =>
      element(
        'li',
        { title: `${formatDate(day.date)}: ${day.created} created, ${day.completed} completed` },
        element('div', {}, column(day, 'created'), column(day, 'completed')),
        formatDate(day.date),
      ),
    ),
  );
}

function showTasks(list) {
  page = list.page;
  $('#tasks').replaceChildren(...list.items.map(taskRow));
  $('#empty').hidden = list.total > 0;
  $('#position').textContent = `Page ${list.page} of ${list.pageCount}`;
  $('#previous').disabled = list.page <= 1;
  $('#next').disabled = !list.hasMore;
}

function taskRow(task) {
  const done = task.status === 'done';
  const overdue = !done && task.dueDate !== null && task.dueDate < today();
  const checkbox = element('input', { type: 'checkbox', checked: done, ariaLabel: `Done: ${task.title}` });
  checkbox.addEventListener('change', () =>
    act(() => send('PATCH', `tasks/${task.id}`, { status: checkbox.checked ? 'done' : 'todo' })),
  );

  return element(
    'tr',
    { className: task.status },
    element('td', {}, checkbox),
    element(
      'td',
      {},
      element('span', { className: 'title' }, task.title),
      ...task.tags.map((tag) => element('span', { className: 'tag' }, tag)),
    ),
    element('td', { className: `priority ${task.priority}` }, task.priority),
    element('td', {}, task.assignee ?? ''),
    element('td', { className: overdue ? 'overdue' : '' }, task.dueDate ? formatDate(task.dueDate) : ''),
  );
}

function showPage(number) {
  act(() => (page = number));
}

for (const control of ['#project', '#search', '#status', '#sort']) {
  $(control).addEventListener('input', () => showPage(1));
}
$('#until').addEventListener('change', () => showPage(page));
$('#previous').addEventListener('click', () => showPage(page - 1));
$('#next').addEventListener('click', () => showPage(page + 1));

$('#project').addEventListener('change', ({ target }) => {
  history.replaceState(null, '', target.value ? `?project=${target.value}` : '/');
});

$('#new-task').addEventListener('submit', (event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target));
  act(async () => {
    const projectId = Number($('#project').value);
    await send('POST', 'tasks', { ...fields, projectId, dueDate: fields.dueDate || null });
    event.target.reset();
    page = 1;
  });
});

act(async () => {
  const query = new URLSearchParams(location.search);
  const { items } = await get('projects');
  const selected = Number(query.get('project'));
  $('#project').append(...items.map(({ id, name }) => new Option(name, id, false, id === selected)));
  $('#until').value = query.get('until') ?? today();
  $('#zone').textContent = timeZone;
});
