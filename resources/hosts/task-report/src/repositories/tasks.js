import { notFound } from '../errors.js';
import { fold } from '../text.js';

const placeholders = (values) => values.map(() => '?').join(', ');
const toTimestamp = (instant) => new Date(instant).toISOString();

export function createTaskRepository(db) {
  function get(id) {
    const row = db.get('SELECT * FROM tasks WHERE id = ?', [id]);
    if (!row) throw notFound(`Task ${id}`);
    return fromRow(row);
  }

  function list(filter = {}) {
    const { sql, values } = whereClause(filter);
    return db.all(`SELECT * FROM tasks ${sql} ORDER BY id`, values).map(fromRow);
  }

  function insert(task) {
    const row = toRow(task);
    const columns = Object.keys(row);
    const sql = `INSERT INTO tasks (${columns.join(', ')}) VALUES (${placeholders(columns)}) RETURNING *`;
    return fromRow(db.get(sql, Object.values(row)));
  }

  function update(task) {
    const row = toRow(task);
    const assignments = Object.keys(row).map((column) => `${column} = ?`);
    const sql = `UPDATE tasks SET ${assignments.join(', ')}, version = version + 1 WHERE id = ?`;
    db.run(sql, [...Object.values(row), task.id]);
    return get(task.id);
  }

  function remove(id) {
    db.run('DELETE FROM tasks WHERE id = ?', [id]);
  }

  return { get, list, insert, update, remove };
}

function whereClause(filter) {
  const conditions = [];
  const values = [];
  function where(condition, ...parameters) {
    conditions.push(condition);
    values.push(...parameters);
  }

  if (filter.projectId !== undefined) where('project_id = ?', filter.projectId);
  if (filter.statuses) where(`status IN (${placeholders(filter.statuses)})`, ...filter.statuses);
  if (filter.priorities) where(`priority IN (${placeholders(filter.priorities)})`, ...filter.priorities);
  if (filter.assignee !== undefined) where('assignee IS ?', filter.assignee);
  if (filter.dueFrom) where('due_date >= ?', filter.dueFrom);
  if (filter.dueTo) where('due_date <= ?', filter.dueTo);
  if (filter.createdSince !== undefined) where('created_at >= ?', toTimestamp(filter.createdSince));
  if (filter.createdBefore !== undefined) where('created_at < ?', toTimestamp(filter.createdBefore));
  for (const term of filter.terms ?? []) where('instr(search_text, ?) > 0', term);
  for (const tag of filter.tags ?? []) where('EXISTS (SELECT 1 FROM json_each(tags) WHERE value = ?)', tag);

  return { sql: conditions.length > 0 ? `WHERE ${conditions.join(' AND ')}` : '', values };
}

function toRow(task) {
  return {
    project_id: task.projectId,
    title: task.title,
    notes: task.notes,
    search_text: fold(`${task.title}\n${task.notes}`),
    status: task.status,
    priority: task.priority,
    assignee: task.assignee,
    due_date: task.dueDate,
    tags: JSON.stringify(task.tags),
    estimate_minutes: task.estimateMinutes,
    spent_minutes: task.spentMinutes,
    created_at: task.createdAt,
    completed_at: task.completedAt,
  };
}

function fromRow(row) {
  return {
    id: row.id,
    projectId: row.project_id,
    title: row.title,
    notes: row.notes,
    status: row.status,
    priority: row.priority,
    assignee: row.assignee,
    dueDate: row.due_date,
    tags: JSON.parse(row.tags),
    estimateMinutes: row.estimate_minutes,
    spentMinutes: row.spent_minutes,
    createdAt: row.created_at,
    completedAt: row.completed_at,
    version: row.version,
  };
}
