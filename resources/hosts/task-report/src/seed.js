import { addDays, HOUR_MS } from './calendar.js';
import { createProjectRepository } from './repositories/projects.js';
import { createTaskRepository } from './repositories/tasks.js';
import { newTask } from './task.js';

const PROJECTS = [
  { name: 'Website', description: 'The public site and the help centre' },
  { name: 'Mobile app', description: 'The spring release for phones and tablets' },
  { name: 'Operations', description: 'Keeping the lights on' },
  { name: 'Office move', description: 'Finished in January', archived: true },
];

// Project, title, status, priority, assignee, tags, created (UTC), days until due, estimate, minutes spent
const TASKS = [
  [4, 'Book the movers', 'done', 'high', 'dana', 'vendor', '01-05T10:00', 7, 60, 45],
  [4, 'Return the old keys', 'done', 'low', 'dana', '', '01-19T16:20', null, null, 0],
  [1, 'Redesign the pricing page', 'done', 'high', 'amara', 'design', '02-02T09:15', 10, 480, 540],
  [2, 'Crash when the camera is denied', 'done', 'urgent', 'bjorn', 'bug ios', '02-02T23:40', 2, 120, 200],
  [3, 'Renew the TLS certificates', 'done', 'urgent', 'chen', 'security', '02-03T02:05', 5, 30, 20],
  [1, 'Fix broken links in the footer', 'done', 'normal', 'bjorn', 'bug', '02-03T14:30', null, 30, 15],
  [
    2,
    'Offline mode for the task list',
    'doing',
    'high',
    'bjorn',
    'android ios',
    '02-04T07:30',
    23,
    1800,
    960,
  ],
  [1, 'Write the Café Noir case study', 'doing', 'normal', 'amara', 'content', '02-04T18:45', 9, 240, 300],
  [3, 'Rehearse restoring a backup', 'todo', 'high', 'chen', 'security', '02-05T00:00', 7, 180, 0],
  [2, 'Onboarding, step 2: pick a team', 'done', 'normal', 'amara', 'design', '02-05T11:10', 14, 300, 280],
  [2, 'Onboarding, step 10: invite others', 'todo', 'normal', null, 'design', '02-05T11:10', 21, 300, 0],
  [1, 'Add alt text to every image', 'todo', 'normal', 'dana', 'a11y content', '02-06T15:00', 20, 120, 0],
  [3, 'Cut the hosting bill by 15%', 'doing', 'normal', 'chen', 'vendor', '02-06T21:25', null, null, 90],
  [1, 'Search misses accented words', 'done', 'high', 'bjorn', 'bug', '02-08T05:50', 3, 90, 75],
  [2, 'Translate the store listing', 'todo', 'low', 'élodie', 'content', '02-09T08:00', 25, 150, 0],
  [3, 'Review who has admin access', 'done', 'high', 'dana', 'security', '02-09T13:35', 4, 60, 60],
  [1, 'Cookie banner covers the menu', 'todo', 'urgent', 'bjorn', 'a11y bug', '02-10T01:15', 1, 45, 0],
  [2, 'Reminders arrive twice', 'doing', 'urgent', 'chen', 'android bug', '02-10T17:55', 6, 240, 130],
  [3, 'Update the "on call" handbook', 'todo', 'low', null, 'content', '02-11T09:40', null, 0, 0],
  [1, 'Compress the hero video', 'done', 'low', 'amara', '', '02-11T22:30', null, 20, 35],
  [2, 'Dark theme', 'todo', 'normal', 'amara', 'android design ios', '02-12T12:00', 30, 900, 0],
  [3, 'Compare e-mail providers', 'todo', 'normal', 'dana', 'vendor', '02-12T19:05', 8, 120, 0],
  [1, 'Publish the February changelog', 'todo', 'normal', 'élodie', 'content', '02-13T06:45', 14, 60, 0],
  [2, 'Larger touch targets', 'todo', 'high', null, 'a11y design', '02-13T23:59', 7, null, 0],
];

/** Fills a new database with a sample workspace. */
export function seed(db) {
  const projects = createProjectRepository(db);
  const tasks = createTaskRepository(db);
  for (const project of PROJECTS) projects.insert(project);

  for (const [projectId, title, status, priority, assignee, tags, created, dueIn, estimate, spent] of TASKS) {
    const createdAt = `2026-${created}:00.000Z`;
    const finished = new Date(Date.parse(createdAt) + (6 + spent / 5) * HOUR_MS);
    tasks.insert(
      newTask({
        projectId,
        title,
        status,
        priority,
        assignee,
        tags: tags.split(' ').filter(Boolean),
        dueDate: dueIn === null ? null : addDays(createdAt.slice(0, 10), dueIn),
        estimateMinutes: estimate,
        spentMinutes: spent,
        createdAt,
        completedAt: status === 'done' ? finished.toISOString() : null,
      }),
    );
  }
}
