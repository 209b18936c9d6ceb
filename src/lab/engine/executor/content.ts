import { sha256, treeId, type Tree } from '../../core/index.ts';
import type { ContentStore } from './protocol.ts';

/**
 * Holds in memory what a session's requests name, under the hashes that the blob store would give. Adding a tree
 * hashes only its listing, and only once. Nothing is written.
 */
export class RequestContent implements ContentStore {
  private readonly texts = new Map<string, string>();
  private readonly trees = new Map<string, Tree>();
  private readonly treeIds = new Map<Tree, string>();

  add(text: string): string {
    const hash = sha256(text);
    this.texts.set(hash, text);
    return hash;
  }

  addTree(tree: Tree): string {
    const id = this.treeIds.get(tree) ?? treeId(tree);
    this.treeIds.set(tree, id);
    this.trees.set(id, tree);
    return id;
  }

  get(hash: string): Promise<Buffer> {
    return lookUp(this.texts, hash).then((text) => Buffer.from(text));
  }

  getTree(id: string): Promise<Tree> {
    return lookUp(this.trees, id);
  }
}

function lookUp<T>(content: Map<string, T>, hash: string): Promise<T> {
  const found = content.get(hash);
  return found === undefined
    ? Promise.reject(new Error(`No request of this session names ${hash}.`))
    : Promise.resolve(found);
}
