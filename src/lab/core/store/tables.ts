// Reads a database's schema.
import type { Query } from './database.ts';

/** In the order in which they were made, so each comes after those that it refers to. */
export async function listTables(query: Query, schema = 'main'): Promise<string[]> {
  const sql = `SELECT name FROM ${schema}.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid`;
  return (await query<{ name: string }>(sql)).map(({ name }) => name);
}

export interface Column {
  name: string;
  type: string;
  /** The column's position in the primary key, from 1, or else 0. */
  pk: number;
}

/** Generated columns are left out. */
export const listColumns = (query: Query, table: string, schema = 'main'): Promise<Column[]> =>
  query<Column>('SELECT name, type, pk FROM pragma_table_info(?, ?)', table, schema);
