// Resolves the `$ref`s of an OpenAPI document. References to other files and to addresses are never followed.
import { InputError, timeLimit } from '../../core/index.ts';
import { partOf, type Follow, type SchemaObject } from './samples.ts';
import type { Json } from './script.ts';

const LOCAL_ONLY = { resolve: { external: false, file: false, http: false } };
const MAX_SECONDS = 10;

/**
 * Returns a function that resolves references in `document`, each when it is first needed: a broken reference in a
 * part that no request uses does no harm. `name` names the document in errors.
 */
export async function referenceResolver(document: SchemaObject, name: string): Promise<Follow> {
  // The library is slow to load, and few jobs need it.
  const { $RefParser } = await import('@apidevtools/json-schema-ref-parser');
  const references = await new $RefParser().resolve(document, LOCAL_ONLY);
  const inTime = timeLimit(MAX_SECONDS, `${name}: its $refs take too long to follow. Use shorter chains.`);
  /** Also keeps each target the same object, by which callers notice a schema that contains itself. */
  const targets = new Map<string, SchemaObject>();

  function lookUp(reference: string): SchemaObject {
    if (!reference.startsWith('#'))
      throw new InputError(
        `${name}: $ref ${reference} names another file, and none is read. Bundle them into one.`,
      );
    let target: SchemaObject;
    try {
      target = partOf(inTime(() => references.get(reference, LOCAL_ONLY) as Json));
    } catch (error) {
      if (error instanceof InputError) throw error;
      const missing = (error as { targetRef?: string }).targetRef ?? reference;
      throw new InputError(`${name}: $ref ${missing} names nothing in the file. Correct it.`);
    }
    // The library stops at a reference to another file, and in a cycle of references.
    if (typeof target.$ref !== 'string') return target;
    return target.$ref.startsWith('#') ? {} : lookUp(target.$ref);
  }

  return (value) => {
    const { $ref } = partOf(value);
    if (typeof $ref !== 'string') return partOf(value);
    const target = targets.get($ref) ?? lookUp($ref);
    targets.set($ref, target);
    return target;
  };
}
