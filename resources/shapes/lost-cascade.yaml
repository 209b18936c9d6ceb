id: lost-cascade
rule:
  kind: expression_statement
  any:
    - regex: '(?i)^(await )?[\w.#]+\(\s*.delete from\b'
      precedes: { regex: '(?i)^(await )?[\w.#]+\(\s*.delete from\b' }
    - regex: '^(await )?([\w.#]+\.deleteMany|(delete|remove|nullify|detach)[A-Z]\w+)\('
fix: ''
metadata:
  family: data
  summary: Deleting a record leaves behind what depended on it.
  about: [delete, remove, with its, dependent, cascade]
  examples:
    - before: |
        db.run('DELETE FROM tasks WHERE project = ?', [id]);
        db.run('DELETE FROM projects WHERE id = ?', [id]);
      after: db.run('DELETE FROM projects WHERE id = ?', [id]);
