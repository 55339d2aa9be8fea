// The part of the lineage graph that has been fetched, and the path of one column through it.
const MOST_ON_A_PATH = { inputs: 80, readers: 20 };

export const portKey = (node, port) => JSON.stringify([node, port]);

export class Hops {
  nodes = new Map();
  #addresses = new Map();
  #asked = new Map();

  constructor(id, address) {
    this.#addresses.set(id, address);
  }

  load(ids) {
    return Promise.all(ids.map((id) => this.#asked.get(id) ?? this.#asked.set(id, this.#fetch(id)).get(id)));
  }

  async #fetch(id) {
    const response = await fetch(this.#addresses.get(id)).catch(() => null);
    if (response?.status === 429) {
      await new Promise((resolve) => setTimeout(resolve, 1000));
      return this.#fetch(id);
    }
    if (!response?.ok) {
      this.#asked.delete(id);
      throw new Error(`${id} could not be loaded. Reload the page.`);
    }
    const node = await response.json();
    for (const [other, address] of Object.entries(node.addresses)) this.#addresses.set(other, address);
    this.nodes.set(id, node);
  }

  port(id, name) {
    return this.nodes.get(id)?.ports.find((port) => port.name === name);
  }

  /** The ports that a column is made from ("inputs") or that read it ("readers"), nearest first. */
  async follow(start, way) {
    const found = new Map();
    const nodes = new Set([start[0]]);
    let isCut = false;
    for (let edge = [start]; edge.length; ) {
      const next = [];
      for (const end of edge.flatMap(([id, name]) => this.port(id, name)?.[way] ?? [])) {
        if (!nodes.has(end[0]) && nodes.size > MOST_ON_A_PATH[way]) isCut = true;
        else if (!found.has(portKey(...end))) {
          found.set(portKey(...end), end);
          nodes.add(end[0]);
          next.push(end);
        }
      }
      await this.load([...new Set(next.map(([id]) => id))]);
      edge = next;
    }
    return { ports: [...found.values()], isCut };
  }
}
