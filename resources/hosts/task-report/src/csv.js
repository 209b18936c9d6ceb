import { localDateTime } from './time-zones.js';

export function tasksToCsv(tasks, projects, timeZone = 'UTC') {
  const projectNames = new Map(projects.map((project) => [project.id, project.name]));
  const time = (timestamp) => timestamp && localDateTime(Date.parse(timestamp), timeZone);
  const columns = {
    id: (task) => task.id,
    project: (task) => projectNames.get(task.projectId),
    title: (task) => task.title,
    status: (task) => task.status,
    priority: (task) => task.priority,
    assignee: (task) => task.assignee,
    due: (task) => task.dueDate,
    tags: (task) => task.tags.join(' '),
    estimate: (task) => task.estimateMinutes,
    spent: (task) => task.spentMinutes,
    created: (task) => time(task.createdAt),
    completed: (task) => time(task.completedAt),
    notes: (task) => task.notes,
  };

  const rows = tasks.map((task) => Object.values(columns).map((read) => read(task)));
  return [Object.keys(columns), ...rows].map((row) => `${row.map(cell).join(',')}\r\n`).join('');
}

function cell(value) {
  const text = String(value ?? '');
  // Spreadsheets run a cell that starts with one of these characters as a formula.
  const inert = /^[=+\-@]/.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
