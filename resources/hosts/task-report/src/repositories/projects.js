import { notFound } from '../errors.js';
import { compareText } from '../text.js';

const SELECT = `
  SELECT projects.*,
    (SELECT count(*) FROM tasks WHERE project_id = projects.id AND status <> 'done') AS open_tasks
  FROM projects`;

export function createProjectRepository(db) {
  function get(id) {
    const row = db.get(`${SELECT} WHERE id = ?`, [id]);
    if (!row) throw notFound(`Project ${id}`);
    return fromRow(row);
  }

  function list({ includeArchived = false } = {}) {
    return db
      .all(SELECT)
      .map(fromRow)
      .filter((project) => includeArchived || !project.archived)
      .sort((a, b) => compareText(a.name, b.name) || a.id - b.id);
  }

  function insert({ name, description = '', archived = false }) {
    const { id } = db.get(
      'INSERT INTO projects (name, description, archived) VALUES (?, ?, ?) RETURNING id',
      [name, description, Number(archived)],
    );
    return get(id);
  }

  function update({ id, name, description, archived }) {
    db.run('UPDATE projects SET name = ?, description = ?, archived = ? WHERE id = ?', [
      name,
      description,
      Number(archived),
      id,
    ]);
    return get(id);
  }

  function remove(id) {
    db.run('DELETE FROM tasks WHERE project_id = ?', [id]);
    db.run('DELETE FROM projects WHERE id = ?', [id]);
  }

  return { get, list, insert, update, remove };
}

function fromRow(row) {
  return {
    id: row.id,
    name: row.name,
    description: row.description,
    archived: row.archived === 1,
    openTasks: row.open_tasks,
  };
}
