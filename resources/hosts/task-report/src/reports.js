import { addDays, eachDay, HOUR_MS } from './calendar.js';
import { isOpen, PRIORITIES, STATUSES } from './task.js';
import { compareText } from './text.js';
import { startOfDay } from './time-zones.js';

const DUE_SOON_DAYS = 7;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const roundToTenth = (number) => Math.round(number * 10) / 10;
const isOverdue = (task, today) => task.dueDate !== null && task.dueDate < today;
const minutesLeft = (task) => Math.max(0, (task.estimateMinutes ?? 0) - task.spentMinutes);

export function summarize(tasks, today) {
  const open = tasks.filter(isOpen);
  const done = tasks.filter((task) => !isOpen(task));
  const hoursTaken = done.map(
    (task) => (Date.parse(task.completedAt) - Date.parse(task.createdAt)) / HOUR_MS,
  );

  return {
    total: tasks.length,
    open: open.length,
    done: done.length,
    percentDone: tasks.length === 0 ? 0 : Math.floor((done.length * 100) / tasks.length),
    byStatus: tally(tasks, 'status', STATUSES),
    openByPriority: tally(open, 'priority', PRIORITIES),
    overdue: today ? open.filter((task) => isOverdue(task, today)).length : null,
    dueSoon: today ? open.filter((task) => isDueSoon(task, today)).length : null,
    spentMinutes: sum(tasks.map((task) => task.spentMinutes)),
    remainingMinutes: sum(open.map(minutesLeft)),
    medianHoursToComplete: done.length === 0 ? null : roundToTenth(median(hoursTaken)),
  };
}

export function dailyCounts(tasks, from, to, timeZone = 'UTC') {
  const created = tasks.map((task) => Date.parse(task.createdAt));
  const completed = tasks.filter((task) => !isOpen(task)).map((task) => Date.parse(task.completedAt));

  return eachDay(from, to).map((date) => {
    const start = startOfDay(date, timeZone);
    const end = startOfDay(addDays(date, 1), timeZone);
    return {
      date,
      created: countBetween(created, start, end),
      completed: countBetween(completed, start, end),
    };
  });
}

export function workload(tasks, today) {
  const assigned = tasks.filter(isOpen).filter((task) => task.assignee !== null);
  const people = [...new Set(assigned.map((task) => task.assignee))];

  return people
    .map((assignee) => {
      const own = assigned.filter((task) => task.assignee === assignee);
      return {
        assignee,
        open: own.length,
        overdue: today ? own.filter((task) => isOverdue(task, today)).length : null,
        remainingMinutes: sum(own.map(minutesLeft)),
      };
    })
    .sort((a, b) => b.open - a.open || compareText(a.assignee, b.assignee));
}

export function popularTags(tasks, limit = 10) {
  const counts = new Map();
  for (const tag of tasks.flatMap((task) => task.tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);

  return [...counts]
    .map(([tag, count]) => ({ tag, count }))
    .sort((a, b) => b.count - a.count || compareText(a.tag, b.tag))
    .slice(0, limit);
}

function isDueSoon(task, today) {
  return task.dueDate !== null && task.dueDate >= today && task.dueDate < addDays(today, DUE_SOON_DAYS);
}

function countBetween(instants, start, end) {
  return instants.filter((instant) => instant >= start && instant < end).length;
}

function tally(tasks, field, values) {
  return Object.fromEntries(
    values.map((value) => [value, tasks.filter((task) => task[field] === value).length]),
  );
}

function median(numbers) {
  const sorted = [...numbers].sort((a, b) => a - b);
  const middle = Math.floor(sorted.length / 2);
  return sorted.length % 2 === 1 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;
}
